import * as v from "valibot";
import { adminDirOf } from "../git/worktrees.ts";
import { entryAt } from "../host/files.ts";

export const SESSION_STATES = ["new", "active", "closing", "closed", "stale"] as const;
export const TerminalOperation = v.picklist(["close", "discard", "gc"]);
export type TerminalOperation = v.InferOutput<typeof TerminalOperation>;

export const SessionRecord = v.object({
  session_id: v.string(),
  label: v.nullable(v.string()),
  repository: v.string(),
  worktree: v.string(),
  worktree_root: v.string(),
  branch: v.string(),
  target: v.string(),
  base_revision: v.string(),
  port: v.number(),
  setup: v.picklist(["pending", "done", "failed"]),
  state: v.picklist(SESSION_STATES),
  created_at: v.string(),
  updated_at: v.string(),
  terminal_operation: v.nullable(TerminalOperation),
});
export type SessionRecord = v.InferOutput<typeof SessionRecord>;

/** `stale` is observed, never stored. */
export type StoredState = Exclude<SessionRecord["state"], "stale">;

/** Which spellings of a name the worktree's filesystem takes for one. */
export type Folding = "none" | "case" | "unicode" | "case+unicode";

export interface Session extends SessionRecord {
  state: StoredState;
  host: string;
  /** Where the common Git folder was when last seen. It differs once the repository is moved or copied. */
  common_dir: string;
  /** The name of the worktree's admin folder. This, and no path, ties a worktree to its session. */
  admin_name: string;
  folding: Folding;
  claim_set_generation: number;
  claim_count: number;
  /** It has ended and left the trash, so it cannot be restored. This is looked up, not stored. */
  purged?: true;
}

export function toRecord(session: Session): SessionRecord {
  const record = v.parse(SessionRecord, session);
  return session.state === "active" && !entryAt(session.worktree) ? { ...record, state: "stale" } : record;
}

export function adminDirOfSession(commonDir: string, session: Pick<Session, "admin_name">): string {
  return adminDirOf(commonDir, session.admin_name);
}

/** How a refusal names the session that it is about. */
export function sessionDetails({ session_id, branch, worktree, state }: Session): Record<string, unknown> {
  return { session_id, branch, worktree, state };
}
