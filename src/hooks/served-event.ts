import path from "node:path";
import type { Action, AgentEvent } from "../clients/event.ts";
import { Refusal } from "../contract/refusal.ts";

/** An event from a sandbox is about its own worktree, whatever it says, and names no file for the host to read later. */
export function confineEvent(worktree: string, event: AgentEvent): AgentEvent {
  return { ...event, cwd: worktree, transcript: null, action: confineAction(event) };
}

function confineAction({ action, cwd }: AgentEvent): Action {
  switch (action.kind) {
    case "edit":
      return {
        kind: "edit",
        paths: action.paths.map((edited) =>
          path.isAbsolute(edited.path) ? edited : { ...edited, path: `${cwd}${path.sep}${edited.path}` },
        ),
      };
    case "worktree-create":
    case "worktree-remove":
      throw new Refusal("SANDBOX_FORBIDDEN", "A sandbox holds one worktree, and cannot make or remove another", {
        next: [{ id: "show-session", why: "See where your session works", argv: ["session", "show"] }],
      });
    // Only the stash is watched for, and a sandbox has its own.
    case "before-shell":
      return { kind: "other" };
    default:
      return action;
  }
}
