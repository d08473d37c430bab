import { logEvent } from "./events.ts";
import { insert, type Reader, type Transaction } from "./store.ts";

/** Git work that has begun and has no recorded result. Its process holds the `owner` lock for as long as it lives. */
export interface Intent<Plan = unknown> {
  intent_id: string;
  session_id: string;
  /** The name of that lock: the session's id, or a merge queue's name. */
  owner: string;
  kind: "create" | "retire" | "restore" | "purge" | "commit" | "push" | "sync" | "land" | "sandbox";
  /** The Git lock files that it may take, relative to the common Git folder. */
  lock_files: string[];
  plan: Plan;
}

export async function beginIntent(tx: Transaction, intent: Intent): Promise<void> {
  const row = { ...intent, lock_files: JSON.stringify(intent.lock_files), plan: JSON.stringify(intent.plan) };
  await insert(tx, "intents", { ...row, host: tx.host, actor: tx.actor, created_at: tx.now });
  await logEvent(tx, intent.session_id, `${intent.kind}.started`);
}

/** Records an intent's result as the event `kind`. */
export async function endIntent(
  tx: Transaction,
  intent: Intent,
  kind: string,
  data?: Record<string, unknown>,
): Promise<void> {
  await tx.run("DELETE FROM intents WHERE intent_id = ?", intent.intent_id);
  await logEvent(tx, intent.session_id, kind, data);
}

/** This host's intents, oldest first: all of them, or those under one lock. */
export async function listIntents(reader: Reader, owner?: string): Promise<Intent[]> {
  type Row = Omit<Intent, "lock_files" | "plan"> & { lock_files: string; plan: string };
  const rows = await reader.all<Row>(
    "SELECT intent_id, session_id, owner, kind, lock_files, plan FROM intents WHERE host = ? AND owner = coalesce(?, owner) ORDER BY intent_id",
    reader.host,
    owner ?? null,
  );
  return rows.map((row) => ({ ...row, lock_files: JSON.parse(row.lock_files), plan: JSON.parse(row.plan) }));
}
