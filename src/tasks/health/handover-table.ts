import { insert, type Reader, type Transaction } from "../../store/store.ts";
import type { AttemptId } from "../attempt.ts";

export interface Handover {
  handover_id: string;
  /** Null when it is the coordinator that hands over. */
  task: string | null;
  /** A conversation's id, or for a task the number of its attempt. */
  predecessor: string;
  successor: string | null;
  goal_sha256: string;
  created_at: string;
}

export function insertHandover(tx: Transaction, handover: Handover): Promise<void> {
  return insert(tx, "handovers", handover);
}

export function handoverById(reader: Reader, id: string): Promise<Handover | undefined> {
  return reader.get("SELECT * FROM handovers WHERE handover_id = ?", id);
}

export function handoverOf(reader: Reader, { task, attempt }: AttemptId): Promise<Handover | undefined> {
  return reader.get("SELECT * FROM handovers WHERE predecessor = ? AND task = ?", String(attempt), task);
}

/** Who took over from a coordinator's conversation, if anyone has. */
export async function successorOf(reader: Reader, conversationId: string): Promise<string | undefined> {
  const row = await reader.get<{ successor: string }>(
    "SELECT successor FROM handovers WHERE predecessor = ? AND task IS NULL AND successor IS NOT NULL",
    conversationId,
  );
  return row?.successor;
}

export function setSuccessor(tx: Transaction, { handover_id }: Handover, successor: string): Promise<void> {
  return tx.run("UPDATE handovers SET successor = ? WHERE handover_id = ?", successor, handover_id);
}
