import { insert, type Reader, type Transaction } from "../store/store.ts";

export interface Spare {
  spare_id: string;
  admin_name: string;
  worktree: string;
  port: number;
  /** Null until it is ready. Then its state as setup left it, and the files that were copied in, as JSON. */
  ready: string | null;
}

export function insertSpare(tx: Transaction, spare: Spare): Promise<void> {
  return insert(tx, "spares", { ...spare, host: tx.host });
}

export function setSpareReadiness(tx: Transaction, spareId: string, ready: string | null): Promise<void> {
  return tx.run("UPDATE spares SET ready = ? WHERE spare_id = ?", ready, spareId);
}

export function deleteSpare(tx: Transaction, spareId: string): Promise<void> {
  return tx.run("DELETE FROM spares WHERE spare_id = ?", spareId);
}

/** Oldest first. */
export function listSpares(reader: Reader): Promise<Spare[]> {
  return reader.all(
    "SELECT spare_id, admin_name, worktree, port, ready FROM spares WHERE host = ? ORDER BY spare_id",
    reader.host,
  );
}
