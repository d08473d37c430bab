import * as v from "valibot";
import { hasEnded, type ProcessIdentity } from "../host/identity.ts";
import { logEvent } from "../store/events.ts";
import type { Reader, Transaction } from "../store/store.ts";

/** One conversation, or one launched process, that works in a session. */
export interface Agent {
  session_id: string;
  client: string;
  /** `launch-<pid>` for a process that `start` launched, whose conversation is not known yet. */
  conversation_id: string;
  transcript: string | null;
  process: ProcessIdentity | undefined;
}

export async function recordAgent(tx: Transaction, { process, ...agent }: Agent): Promise<void> {
  const { session_id, client, conversation_id, transcript } = agent;
  await tx.run(
    `INSERT INTO agents (session_id, client, conversation_id, transcript, pid, birth, started_at) VALUES (?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (session_id, client, conversation_id) DO UPDATE SET transcript = excluded.transcript, pid = excluded.pid, birth = excluded.birth`,
    ...[session_id, client, conversation_id, transcript, process?.pid ?? null, process?.birth ?? "", tx.now],
  );
  await logEvent(tx, session_id, "agent.started", { client, conversation_id, pid: process?.pid });
}

/** Null when no agent's process was ever known. */
export const AgentState = v.nullable(v.picklist(["running", "orphaned"]));
export type AgentState = v.InferOutput<typeof AgentState>;

/** None for a session of another host, whose processes cannot be seen from here. */
function processesOf(reader: Reader, sessionId: string): Promise<ProcessIdentity[]> {
  return reader.all(
    "SELECT pid, birth FROM agents JOIN sessions USING (session_id) WHERE session_id = ? AND host = ? AND pid IS NOT NULL ORDER BY started_at DESC",
    sessionId,
    reader.host,
  );
}

export async function agentStateOf(reader: Reader, sessionId: string): Promise<AgentState> {
  const known = await processesOf(reader, sessionId);
  if (known.length === 0) return null;
  return known.every(hasEnded) ? "orphaned" : "running";
}

export async function liveAgentsOf(reader: Reader, sessionId: string): Promise<number[]> {
  return (await processesOf(reader, sessionId)).filter((known) => !hasEnded(known)).map(({ pid }) => pid);
}
