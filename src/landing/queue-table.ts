import type { StoredRefusal } from "../contract/refusal.ts";
import { logEvent } from "../store/events.ts";
import { insert, type Page, type Paged, type Reader, readPage, type Transaction } from "../store/store.ts";

export const ENTRY_STATES = ["waiting", "checking", "landed", "failed", "withdrawn"] as const;

export interface Landed {
  /** The tip that the target moved to: the one that was verified. */
  landed_sha: string;
  /** The commit that brought this entry in. */
  merge_sha: string;
  verified: boolean;
  batch_size: number;
}

export interface QueueEntry {
  entry_id: string;
  session_id: string;
  branch: string;
  target: string;
  commit_sha: string;
  /** A `take-in` is a merge that needs no check, because it brings in a branch that others already build on. */
  method: "merge" | "squash" | "take-in";
  message: string | null;
  state: (typeof ENTRY_STATES)[number];
  outcome: Landed | StoredRefusal | null;
  created_at: string;
  updated_at: string;
}

type Row = Omit<QueueEntry, "outcome"> & { outcome: string };

const COLUMNS =
  "entry_id, session_id, branch, target, commit_sha, method, message, state, outcome, created_at, updated_at";
const OPEN = "state IN ('waiting', 'checking')";

function fromRow(row: Row): QueueEntry {
  return { ...row, outcome: JSON.parse(row.outcome) };
}

export function isOpen({ state }: QueueEntry): boolean {
  return state === "waiting" || state === "checking";
}

export async function insertEntry(tx: Transaction, entry: QueueEntry): Promise<void> {
  await insert(tx, "landings", { ...entry, outcome: "null" });
  await logEvent(tx, entry.session_id, "land.queued", { commit_sha: entry.commit_sha, target: entry.target });
}

/** Changes an entry that is still open. */
export async function moveEntry(
  tx: Transaction,
  entry: Pick<QueueEntry, "entry_id">,
  state: QueueEntry["state"],
  outcome: QueueEntry["outcome"] = null,
): Promise<void> {
  const current = await entryById(tx, entry.entry_id);
  // The target has moved, whatever its submitter did meanwhile.
  if (!current || current.state === state || !(isOpen(current) || state === "landed")) return;
  await tx.run(
    "UPDATE landings SET state = ?, outcome = ?, updated_at = ? WHERE entry_id = ?",
    state,
    JSON.stringify(outcome),
    tx.now,
    entry.entry_id,
  );
  await logEvent(
    tx,
    current.session_id,
    `land.${state}`,
    outcome && "code" in outcome ? { code: outcome.code } : { commit_sha: outcome?.landed_sha },
  );
}

export async function entryById(reader: Reader, entryId: string): Promise<QueueEntry | undefined> {
  const row = await reader.get<Row>(`SELECT ${COLUMNS} FROM landings WHERE entry_id = ?`, entryId);
  return row && fromRow(row);
}

/** In the order of their arrival. */
export async function openEntries(reader: Reader): Promise<QueueEntry[]> {
  return (await reader.all<Row>(`SELECT ${COLUMNS} FROM landings WHERE ${OPEN} ORDER BY position`)).map(fromRow);
}

export async function lastLanding(
  reader: Reader,
  sessionId: string,
): Promise<(QueueEntry & { outcome: Landed }) | undefined> {
  const row = await reader.get<Row>(
    `SELECT ${COLUMNS} FROM landings WHERE session_id = ? AND state = 'landed' ORDER BY position DESC LIMIT 1`,
    sessionId,
  );
  return row && { ...row, outcome: JSON.parse(row.outcome) };
}

/** Newest first. */
export async function pageOfEntries(reader: Reader, page: Page): Promise<Paged<QueueEntry>> {
  const found = await readPage<Row>(
    reader,
    { columns: COLUMNS, source: "landings", order: "position DESC", values: [] },
    page,
  );
  return { ...found, rows: found.rows.map(fromRow) };
}
