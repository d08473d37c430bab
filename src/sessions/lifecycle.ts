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

/** The commands that move a session, and the lifecycle that each leads to. */
export const MOVES = [
  { command: "session close", rule: "close", to: "closed" },
  { command: "session discard", rule: "discard", to: "discarded" },
  { command: "gc", rule: "gc", to: "closed" },
  { command: "session restore", rule: "restore", to: "active" },
] as const satisfies { command: string; rule: string; to: Lifecycle }[];

type Outcome = "yes" | "repeats" | "refused" | "no" | "if-merged" | "if-worktree-gone" | "if-in-trash";

/** What each of those commands does with a session in each observed lifecycle. */
export const LIFECYCLE_RULES: Record<Lifecycle, Record<(typeof MOVES)[number]["rule"], Outcome>> = {
  active: { close: "refused", discard: "yes", gc: "no", restore: "repeats" },
  "blocked-recoverable": { close: "refused", discard: "yes", gc: "no", restore: "repeats" },
  "close-ready": { close: "yes", discard: "yes", gc: "if-merged", restore: "repeats" },
  "stale-inconsistent": { close: "refused", discard: "yes", gc: "if-worktree-gone", restore: "repeats" },
  closed: { close: "repeats", discard: "repeats", gc: "no", restore: "if-in-trash" },
  discarded: { close: "repeats", discard: "repeats", gc: "no", restore: "if-in-trash" },
};
