import type { Session, StoredState } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import type { Transaction } from "../store/store.ts";

/** How a session's record moves. A record starts as `new`, and a create that is undone leaves none. */
export const TRANSITIONS = {
  activate: { from: "new", to: "active" },
  "begin-retire": { from: "active", to: "closing" },
  "undo-retire": { from: "closing", to: "active" },
  "finish-retire": { from: "closing", to: "closed" },
  "begin-restore": { from: "closed", to: "new" },
  "undo-restore": { from: "new", to: "closed" },
} as const satisfies Record<string, { from: StoredState; to: StoredState }>;

export function transition(
  tx: Transaction,
  session: Session,
  event: keyof typeof TRANSITIONS,
  changes: Partial<Session> = {},
): Promise<Session> {
  const { from, to } = TRANSITIONS[event];
  if (session.state !== from) throw new Error(`A session that is ${session.state} cannot ${event}`);
  return updateSession(tx, session, { ...changes, state: to });
}

export const LIFECYCLES = [
  "active",
  "blocked-recoverable",
  "close-ready",
  "stale-inconsistent",
  "closed",
  "discarded",
] as const;
export type Lifecycle = (typeof LIFECYCLES)[number];

/** What each way of retiring does with a session in each observed lifecycle. */
export const LIFECYCLE_RULES: Record<
  Lifecycle,
  { close: "yes" | "refused" | "repeats"; discard: "yes" | "repeats"; gc: "no" | "if-merged" | "if-worktree-gone" }
> = {
  active: { close: "refused", discard: "yes", gc: "no" },
  "blocked-recoverable": { close: "refused", discard: "yes", gc: "no" },
  "close-ready": { close: "yes", discard: "yes", gc: "if-merged" },
  "stale-inconsistent": { close: "refused", discard: "yes", gc: "if-worktree-gone" },
  closed: { close: "repeats", discard: "repeats", gc: "no" },
  discarded: { close: "repeats", discard: "repeats", gc: "no" },
};
