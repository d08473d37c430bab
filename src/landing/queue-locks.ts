import { isAlive, namedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Lock } from "../store/lock.ts";
import type { Reader } from "../store/store.ts";
import { openEntries, type QueueEntry } from "./queue-table.ts";

/** A target's name as a file's. Each target has its own queue. */
export function queueName(target: string): string {
  return `queue-${Buffer.from(target).toString("hex").slice(0, 160)}`;
}

/** Whoever holds it leads the queue. */
export function queueLock(repo: Repo, target: string): Lock {
  return namedLock(repo, queueName(target), `the merge queue of ${target}`);
}

/** Held by the process that waits for an entry. An entry whose lock is free has lost its submitter. */
export function entryLock(repo: Repo, entryId: string): Lock {
  return { ...namedLock(repo, `entry-${entryId}`, "a queue entry"), singleUse: true };
}

export async function liveEntries(repo: Repo, reader: Reader): Promise<{ live: QueueEntry[]; dead: QueueEntry[] }> {
  const entries = await openEntries(reader);
  const live: QueueEntry[] = [];
  for (const entry of entries) if (await isAlive(reader, entryLock(repo, entry.entry_id))) live.push(entry);
  return { live, dead: entries.filter((entry) => !live.includes(entry)) };
}
