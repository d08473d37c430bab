import type { Repo } from "../ownership/repo.ts";
import { namedSession } from "../ownership/select.ts";
import { liveEntries } from "./queue-locks.ts";
import type { QueueEntry } from "./queue-table.ts";

const WATCH_MS = 250;

/** The entries that are undecided, and whose submitter still waits. */
export async function stillWanted(repo: Repo, entries: readonly QueueEntry[]): Promise<QueueEntry[]> {
  const { live } = await liveEntries(repo, repo.store);
  return live.filter(({ entry_id }) => entries.some((entry) => entry.entry_id === entry_id));
}

export async function allWanted(repo: Repo, entries: readonly QueueEntry[]): Promise<boolean> {
  const sessions = await Promise.all(entries.map(({ session_id }) => namedSession(repo.store, session_id)));
  return (
    (await stillWanted(repo, entries)).length === entries.length && sessions.every(({ state }) => state === "active")
  );
}

/** Stops a user's command once an entry withdraws, which is how anyone frees the queue from a change that makes it hang. */
export async function whileAllWanted<T>(
  repo: Repo,
  entries: readonly QueueEntry[],
  work: (repo: Repo) => Promise<T>,
): Promise<T | "abandoned"> {
  const abandon = new AbortController();
  const watcher = setInterval(
    () =>
      allWanted(repo, entries).then(
        (wanted) => wanted || abandon.abort(),
        () => {},
      ),
    WATCH_MS,
  );
  try {
    const result = await work({ ...repo, signal: AbortSignal.any([repo.signal, abandon.signal]) });
    return abandon.signal.aborted ? "abandoned" : result;
  } catch (error) {
    if (abandon.signal.aborted) return "abandoned";
    throw error;
  } finally {
    clearInterval(watcher);
  }
}
