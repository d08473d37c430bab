import * as v from "valibot";
import { Refusal } from "../contract/refusal.ts";
import { adminDirOf } from "../git/worktrees.ts";
import { entryAt } from "../host/files.ts";

export const SESSION_STATES = ["new", "active", "closing", "closed", "stale"] as const;
export const TerminalOperation = v.picklist(["close", "discard", "gc"]);
export type TerminalOperation = v.InferOutput<typeof TerminalOperation>;

export const SessionRecord = v.object({
  session_id: v.string(),
  label: v.nullable(v.string()),
  /** The clone that has its worktree. "local" outside a team. */
  host: v.string(),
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
  /** It is another host's, so its paths mean nothing here. This is not stored. */
  elsewhere?: true;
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
  return session.state === "active" && !session.elsewhere && !entryAt(session.worktree)
    ? { ...record, state: "stale" }
    : record;
}

export function adminDirOfSession(commonDir: string, session: Pick<Session, "admin_name">): string {
  return adminDirOf(commonDir, session.admin_name);
}

/** How a refusal names the session that it is about. */
export function sessionDetails({ session_id, branch, worktree, state }: Session): Record<string, unknown> {
  return { session_id, branch, worktree, state };
}

export function otherHost(session: Session): Refusal {
  const { branch, host } = session;
  return new Refusal("OTHER_HOST", `The session on ${branch} is on the host ${host}. Run this there`, {
    details: { ...sessionDetails(session), host },
    next: [
      {
        id: "list-claims",
        why: "Its claims can be seen and released from any host",
        argv: ["session", "claims", session.session_id],
      },
    ],
  });
}

export function requireHere<S extends Session>(session: S): S {
  if (session.elsewhere) throw otherHost(session);
  return session;
}
