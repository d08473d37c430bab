import { hasEnded, type ProcessIdentity } from "../host/identity.ts";
import type { Reader, Transaction } from "../store/store.ts";
import type { Resource } from "./claim.ts";

/** What a task may write: all of `scope` that is not in `exclude`. */
export interface Bounds {
  scope: Resource[];
  exclude: Resource[];
}

/** The right to write in a task's session. It lies below the tasks, because every edit and commit asks for it. */
export interface Lease {
  session_id: string;
  task: string;
  epoch: number;
  /** Offered by dispatch, held from `task start`, and ended by a report or a revocation. */
  state: "offered" | "held" | "ended" | "accepted";
  bounds: Bounds;
  /** Paths outside the bounds that an earlier attempt changed, and that this one must be able to put back. */
  strays: string[];
  seconds: number;
  expires_at: string;
  /** The runner that launched the worker. The lease then lasts exactly as long as that process. Never set in a team, whose hosts cannot see it. */
  runner: ProcessIdentity | null;
}

type Row = Pick<Lease, "session_id" | "state" | "expires_at"> & { terms: string };

function fromRow({ terms, ...row }: Row): Lease {
  return { ...JSON.parse(terms), ...row };
}

export async function leaseOf(reader: Reader, sessionId: string): Promise<Lease | undefined> {
  const row = await reader.get<Row>("SELECT * FROM leases WHERE session_id = ?", sessionId);
  return row && fromRow(row);
}

/** Those that are offered or held, lapsed or not. */
export async function openLeases(reader: Reader): Promise<Lease[]> {
  return (await reader.all<Row>("SELECT * FROM leases WHERE state IN ('offered', 'held')")).map(fromRow);
}

export function putLease(tx: Transaction, { session_id, state, expires_at, ...terms }: Lease): Promise<void> {
  return tx.run(
    `INSERT INTO leases (session_id, state, expires_at, terms) VALUES (?, ?, ?, ?)
     ON CONFLICT (session_id) DO UPDATE SET state = excluded.state, expires_at = excluded.expires_at, terms = excluded.terms`,
    ...[session_id, state, expires_at, JSON.stringify(terms)],
  );
}

export function setLeaseState(tx: Transaction, sessionId: string, state: Lease["state"]): Promise<void> {
  return tx.run("UPDATE leases SET state = ? WHERE session_id = ?", state, sessionId);
}

/** The session becomes an ordinary one. */
export function deleteLease(tx: Transaction, sessionId: string): Promise<void> {
  return tx.run("DELETE FROM leases WHERE session_id = ?", sessionId);
}

export function expiryFrom(now: string, seconds: number): string {
  return new Date(Date.parse(now) + seconds * 1000).toISOString();
}

export function hasLapsed({ runner, expires_at }: Lease, now: string): boolean {
  return runner ? hasEnded(runner) : expires_at <= now;
}

/** Extends a lease that is held and has not lapsed. Returns when it now ends. */
export async function renewLease(tx: Transaction, lease: Lease): Promise<string> {
  const current = await leaseOf(tx, lease.session_id);
  return current?.state === "held" && current.expires_at > tx.now ? extendLease(tx, current) : lease.expires_at;
}

/** For the host that launched the worker, and so knows that it lives however late this comes. */
export async function extendLease(tx: Transaction, { session_id, seconds }: Lease): Promise<string> {
  const expires_at = expiryFrom(tx.now, seconds);
  await tx.run("UPDATE leases SET expires_at = ? WHERE session_id = ?", expires_at, session_id);
  return expires_at;
}
