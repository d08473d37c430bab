import { insert, type Page, type Paged, type Reader, readPage, type Transaction } from "../store/store.ts";
import type { TrashContents, TrashEntry } from "./trash-entry.ts";

type Row = Omit<TrashEntry, "slimmed" | "contents"> & { slimmed: number; contents: string };

function fromRow(row: Row): TrashEntry {
  return { ...row, slimmed: row.slimmed === 1, contents: JSON.parse(row.contents) };
}

export function insertTrashEntry(tx: Transaction, sessionId: string, contents: TrashContents): Promise<void> {
  return insert(tx, "trash", {
    session_id: sessionId,
    slimmed: 0,
    contents: JSON.stringify(contents),
    retired_at: tx.now,
  });
}

export function markSlimmed(tx: Transaction, sessionId: string, contents: TrashContents): Promise<void> {
  return tx.run("UPDATE trash SET slimmed = 1, contents = ? WHERE session_id = ?", JSON.stringify(contents), sessionId);
}

/** That of the youngest session. */
export async function lastSlimmed(reader: Reader): Promise<TrashEntry | undefined> {
  const row = await reader.get<Row>("SELECT * FROM trash WHERE slimmed = 1 ORDER BY session_id DESC LIMIT 1");
  return row && fromRow(row);
}

export function deleteTrashEntry(tx: Transaction, sessionId: string): Promise<void> {
  return tx.run("DELETE FROM trash WHERE session_id = ?", sessionId);
}

export async function trashEntryOf(reader: Reader, sessionId: string): Promise<TrashEntry | undefined> {
  const row = await reader.get<Row>("SELECT * FROM trash WHERE session_id = ?", sessionId);
  return row && fromRow(row);
}

/** Newest first. */
export async function pageOfTrash(reader: Reader, page: Page): Promise<Paged<TrashEntry>> {
  const found = await readPage<Row>(
    reader,
    {
      columns: "trash.*",
      source: "trash JOIN sessions USING (session_id) WHERE host = ?",
      order: "retired_at DESC, session_id",
      values: [reader.host],
    },
    page,
  );
  return { ...found, rows: found.rows.map(fromRow) };
}

async function idsWhere(reader: Reader, condition: string, value: string | number): Promise<string[]> {
  const rows = await reader.all<Row>(
    `SELECT session_id FROM trash JOIN sessions USING (session_id) WHERE host = ? AND ${condition} ORDER BY retired_at`,
    reader.host,
    value,
  );
  return rows.map(({ session_id }) => session_id);
}

export function retiredBy(reader: Reader, time: string): Promise<string[]> {
  return idsWhere(reader, "retired_at <= ?", time);
}

export function trashedOnBranch(reader: Reader, branch: string): Promise<string[]> {
  return idsWhere(reader, "branch = ?", branch);
}

export function notYetSlimmed(reader: Reader): Promise<string[]> {
  return idsWhere(reader, "slimmed = ?", 0);
}
