import type { Repo } from "../ownership/repo.ts";
import { namedSession } from "../ownership/select.ts";
import { confinementOfSession } from "../sandbox/one-off.ts";
import type { QueueEntry } from "./queue-table.ts";

/** Sandboxed code is checked in a sandbox and other code is not, so the two never share a batch. */
export async function groupByConfinement(repo: Repo, entries: readonly QueueEntry[]): Promise<QueueEntry[][]> {
  const groups = new Map<string | undefined, QueueEntry[]>();
  for (const entry of entries) {
    const confinement = confinementOfSession(repo, await namedSession(repo.store, entry.session_id));
    groups.set(confinement, [...(groups.get(confinement) ?? []), entry]);
  }
  return [...groups.values()];
}
