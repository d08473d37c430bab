import { insert, type Reader, type Transaction } from "../store/store.ts";

export interface Host {
  host: string;
  clone_id: string;
  joined_at: string;
}

export function insertHost(tx: Transaction, clone_id: string): Promise<void> {
  return insert(tx, "hosts", { host: tx.host, clone_id, joined_at: tx.now });
}

export function hostNamed(reader: Reader, host: string): Promise<Host | undefined> {
  return reader.get("SELECT * FROM hosts WHERE host = ?", host);
}

export function listHosts(
  reader: Reader,
): Promise<(Host & { sessions: number; claims: number; last_activity: string | null })[]> {
  return reader.all(
    `SELECT hosts.*, coalesce(sessions, 0) AS sessions, coalesce(claims, 0) AS claims, last_activity FROM hosts LEFT JOIN (
       SELECT host, count(*) AS sessions, sum(claim_count) AS claims, max(updated_at) AS last_activity
       FROM sessions WHERE state <> 'closed' GROUP BY host
     ) AS open USING (host) ORDER BY joined_at, host`,
  );
}
