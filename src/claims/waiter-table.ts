import type { StoredRefusal } from "../contract/refusal.ts";
import { insert, type Reader, type Transaction } from "../store/store.ts";
import type { WantedClaim } from "./claim.ts";
import type { Claimant } from "./claimant.ts";
import type { ClaimSetChange } from "./edit.ts";

export interface Waiter {
  waiter_id: string;
  session_id: string;
  /** All that another process needs to serve it. */
  request: Pick<Claimant, "shared" | "place"> & { want: WantedClaim[] };
  /** Null while it waits. */
  outcome: ClaimSetChange | StoredRefusal | null;
  created_at: string;
}

export function insertWaiter(tx: Transaction, waiter: Waiter): Promise<void> {
  return insert(tx, "waiters", { ...waiter, request: JSON.stringify(waiter.request), outcome: null });
}

export function answerWaiter(tx: Transaction, waiterId: string, outcome: Waiter["outcome"]): Promise<void> {
  return tx.run("UPDATE waiters SET outcome = ? WHERE waiter_id = ?", JSON.stringify(outcome), waiterId);
}

export function deleteWaiter(tx: Transaction, waiterId: string): Promise<void> {
  return tx.run("DELETE FROM waiters WHERE waiter_id = ?", waiterId);
}

export async function outcomeOf(reader: Reader, waiterId: string): Promise<Waiter["outcome"]> {
  const row = await reader.get<{ outcome: string | null }>("SELECT outcome FROM waiters WHERE waiter_id = ?", waiterId);
  return JSON.parse(row?.outcome ?? "null");
}

export type QueuedWaiter = Omit<Waiter, "outcome"> & { answered: boolean };

/** In the order of their arrival. */
export async function listWaiters(reader: Reader): Promise<QueuedWaiter[]> {
  type Row = Omit<Waiter, "outcome" | "request"> & { request: string; size: number | null };
  const rows = await reader.all<Row>(
    "SELECT waiter_id, session_id, request, created_at, length(outcome) AS size FROM waiters ORDER BY position",
  );
  return rows.map(({ size, ...row }) => ({ ...row, request: JSON.parse(row.request), answered: size !== null }));
}
