import type { NextAction } from "../contract/refusal.ts";
import type { Session } from "../ownership/session.ts";
import type { QueueEntry } from "./queue-table.ts";

export function syncAction({ branch }: Session, why: string, ...flags: string[]): NextAction {
  return {
    id: flags.includes("--resolve") ? "sync-resolve" : "sync",
    why,
    argv: ["session", "sync", branch, ...flags],
  };
}

export function checkpointAction({ branch }: Session): NextAction {
  return { id: "checkpoint", why: "See what has changed", argv: ["checkpoint", "--session", branch] };
}

/** The same landing again. */
export function landAction(
  { branch, method, message }: Pick<QueueEntry, "branch" | "method" | "message">,
  why: string,
): NextAction {
  const flags = [...(method === "squash" ? ["--squash"] : []), ...(message === null ? [] : [`--message=${message}`])];
  return { id: "land", why, argv: ["land", branch, ...flags] };
}
