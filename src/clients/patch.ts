import type { EditedPath } from "./event.ts";

const FILE_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to):/;

/**
 * Every path that an `apply_patch` text adds, changes, deletes or moves to. Codex also reads an indented header,
 * except within an update, where a leading space starts a line of context.
 */
export function pathsOfPatch(patch: string): EditedPath[] {
  const edited: EditedPath[] = [];
  let previous: string | undefined;
  for (const line of patch.split("\n")) {
    if (line.startsWith(" ") && (previous === "Update File" || previous === "Move to")) continue;
    const text = line.trim();
    const [header, verb] = text.match(FILE_HEADER) ?? [];
    if (!header) continue;
    const source = verb === "Move to" && previous === "Update File" ? edited.at(-1) : undefined;
    if (source) source.removed = true;
    edited.push({ path: text.slice(header.length).trim(), removed: verb === "Delete File" });
    previous = verb;
  }
  return edited;
}
