import * as v from "valibot";
import { type EditedPath, type EventReader, field, PathText, unreadable } from "./event.ts";
import { pathsOfPatch } from "./patch.ts";

export const CLIENT_NAMES = ["claude", "codex"] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

/** Claude Code's edit tools, each with the field that names its file. */
export const PATH_FIELDS = new Map([
  ["Edit", "file_path"],
  ["Write", "file_path"],
  ["MultiEdit", "file_path"],
  ["NotebookEdit", "notebook_path"],
]);

/** One client can be set up to run another's hooks, so each tool is understood whoever names it. */
function editedPaths(tool: string, input: Record<string, unknown>): EditedPath[] | undefined {
  const key = PATH_FIELDS.get(tool);
  if (key) return [{ path: field(PathText, input[key], key), removed: false }];
  if (tool !== "apply_patch") return undefined;
  const paths = pathsOfPatch(field(v.string(), input.command, "command"));
  for (const { path } of paths) field(PathText, path, "a path in the patch");
  if (paths.length === 0) throw unreadable("the patch names no file");
  return paths;
}

/** Kept apart from the rest of each adapter, since this is all that runs before an edit. */
export const EVENT_READERS: Record<ClientName, EventReader> = {
  claude: {
    editedPaths,
    ownAction: (payload) => {
      if (payload.hook_event_name === "WorktreeCreate")
        return { kind: "worktree-create", name: field(PathText, payload.name, "name") };
      if (payload.hook_event_name === "WorktreeRemove")
        return { kind: "worktree-remove", worktree: field(PathText, payload.worktree_path, "worktree_path") };
      return undefined;
    },
  },
  codex: { editedPaths },
};

/** Text for the model, in the form that both clients read from a hook's output. */
export function contextOutput(eventName: string, text: string): string {
  return JSON.stringify({ hookSpecificOutput: { hookEventName: eventName, additionalContext: text } });
}
