import * as v from "valibot";
import { insert, type Reader, type Transaction } from "./store.ts";

export const LogEvent = v.object({
  event_id: v.number(),
  at: v.string(),
  actor: v.string(),
  session_id: v.nullable(v.string()),
  branch: v.nullable(v.string()),
  kind: v.string(),
  data: v.record(v.string(), v.unknown()),
});
export type LogEvent = v.InferOutput<typeof LogEvent>;

export function logEvent(
  tx: Transaction,
  sessionId: string | null,
  kind: string,
  data: Record<string, unknown> = {},
): Promise<void> {
  return insert(tx, "events", { at: tx.now, actor: tx.actor, session_id: sessionId, kind, data: JSON.stringify(data) });
}

export interface EventQuery {
  sessionId?: string;
  /** Read forward from this event. Without it, read the latest. */
  after?: number;
  limit: number;
}

/** Oldest first. `total` counts every event that the query matches. */
export async function readEvents(
  reader: Reader,
  { sessionId, after, limit }: EventQuery,
): Promise<{ events: LogEvent[]; total: number }> {
  const where = `WHERE event_id > ?${sessionId ? " AND events.session_id = ?" : ""}`;
  const values = sessionId ? [after ?? 0, sessionId] : [after ?? 0];
  const rows = await reader.all<Omit<LogEvent, "data"> & { data: string }>(
    `SELECT events.*, sessions.branch FROM events LEFT JOIN sessions USING (session_id) ${where} ORDER BY event_id ${after === undefined ? "DESC" : "ASC"} LIMIT ?`,
    ...values,
    limit,
  );
  const counted = await reader.get<{ total: number }>(`SELECT count(*) AS total FROM events ${where}`, ...values);
  const events = rows.map((row) => ({ ...row, data: JSON.parse(row.data) })).sort((a, b) => a.event_id - b.event_id);
  return { events, total: counted?.total ?? 0 };
}

export async function lastEventId(reader: Reader): Promise<number> {
  return (await reader.get<{ last: number | null }>("SELECT max(event_id) AS last FROM events"))?.last ?? 0;
}

export async function hasEventSince(reader: Reader, kind: string, eventId: number): Promise<boolean> {
  return (
    (await reader.get(
      "SELECT event_id FROM events WHERE event_id > ? AND kind = ? ORDER BY event_id DESC LIMIT 1",
      eventId,
      kind,
    )) !== undefined
  );
}
