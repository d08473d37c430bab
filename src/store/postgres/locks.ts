import { setTimeout as sleep } from "node:timers/promises";
import type { Link } from "./link.ts";
import { LOCK_KEY } from "./schema.ts";
import { type Session, tryLock } from "./session.ts";

// A lock that all hosts see is an advisory lock, which the server frees when its connection ends.

const POLL_MS = 60;

/** The caller sees to it that its own process asks for a key only once at a time. */
export async function holdLock<T>(
  session: Session,
  signal: AbortSignal,
  key: string,
  { wait }: { wait: boolean },
  work: (lost: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const holder = new AbortController();
  const take = (): Promise<boolean> =>
    session.use(async (link) => (await tryLock(link, key)) && Boolean(session.locks.set(key, holder)));
  while (!(await take())) {
    if (!wait) return undefined;
    await sleep(POLL_MS * (0.5 + Math.random()), undefined, { signal });
  }
  try {
    return await work(holder.signal);
  } finally {
    session.locks.delete(key);
    // If this fails, the lock has gone with its connection.
    await session.use((link) => link.query(`SELECT pg_advisory_unlock(${LOCK_KEY})`, key)).catch(() => {});
  }
}

export async function isLockHeld(query: Link["query"], key: string): Promise<boolean> {
  const rows = await query(
    `SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = ${LOCK_KEY}`,
    key,
  );
  return rows.length > 0;
}
