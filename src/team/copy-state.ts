import { insert, type Reader, type Transaction, type Value } from "../store/store.ts";

type Row = Record<string, Value>;

/** The columns that each store numbers by itself. Rows are copied in their order. */
const SERIALS = ["position", "event_id"];
/** A waiter's process watches the local store, and is told there that it has been left. */
const LEFT_BEHIND = ["waiters"];
export const TASK_TABLES = ["tasks", "attempts", "leases", "handovers"];
const PAGE = 2000;

/** Copies every table of a local store into the team's, under this host's name. Returns how many rows each had. */
export async function copyState(
  local: Reader,
  tx: Transaction,
  without: readonly string[],
): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  // In the order in which they were made, so that a row comes after those it refers to.
  for (const { name } of await local.all<{ name: string }>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid",
  )) {
    if (LEFT_BEHIND.includes(name) || without.includes(name)) continue;
    let count = 0;
    for await (const row of rowsOf(local, name)) {
      for (const column of SERIALS) delete row[column];
      if ("host" in row) row.host = tx.host;
      await (name === "reserved_numbers" ? mergeNumber(tx, row) : insert(tx, name, row));
      count++;
    }
    counts[name] = count;
  }
  return counts;
}

async function* rowsOf(local: Reader, table: string): AsyncGenerator<Row> {
  for (let after: Value = 0, isLast = false; !isLast; ) {
    const rows: Row[] = await local.all(
      `SELECT rowid AS place, * FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${PAGE}`,
      after,
    );
    isLast = rows.length < PAGE;
    for (const { place = 0, ...row } of rows) {
      after = place;
      yield row;
    }
  }
}

function mergeNumber(tx: Transaction, { folder = "", number = 0 }: Row): Promise<void> {
  return tx.run(
    "INSERT INTO reserved_numbers (folder, number) VALUES (?, ?) ON CONFLICT (folder) DO UPDATE SET number = greatest(reserved_numbers.number, excluded.number)",
    folder,
    number,
  );
}
