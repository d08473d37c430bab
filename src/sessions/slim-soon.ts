import path from "node:path";
import { asRefusal } from "../contract/refusal.ts";
import { entriesOf } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { keptPaths, keptWorktree } from "./trash-entry.ts";
import { lastSlimmed, notYetSlimmed, trashEntryOf } from "./trash-table.ts";

/** Above this many files and folders, starting a process is quicker than waiting for the work. */
const SLIMMED_AT_ONCE = 64;
/** A process costs more than slimming a modest worktree does, so such entries share one, once they add up to either of these. */
const BATCH = { entries: 8, bytes: 16 * 1024 * 1024 };

/** Slims a session that was just retired: now if it is small, else in the background. The caller holds its lock. */
export async function slimSoon(repo: Repo, session: Session): Promise<void> {
  // Slimming only saves space, and `gc` tries again, so its failure is not the close's.
  const slimming = isSmall(keptWorktree(session))
    ? import("./slim.ts").then(({ slim }) => slim(repo, session))
    : slimInBackground(repo, session);
  await slimming.catch((error) => repo.progress(`Not slimmed: ${asRefusal(error).message}`));
}

async function slimInBackground(repo: Repo, { session_id }: Session): Promise<void> {
  const bytes = await likelySurplus(repo, session_id);
  if (bytes >= BATCH.bytes) return repo.detach(repo.here.commonDir, ["trash", "slim", session_id]);
  const waiting = (await notYetSlimmed(repo.store)).length;
  if (waiting >= BATCH.entries || waiting * bytes >= BATCH.bytes) repo.detach(repo.here.commonDir, ["trash", "slim"]);
}

/** Measuring would cost what a batch saves. One checkout is much like the last, but a disposable folder can be of any size. */
async function likelySurplus({ store }: Repo, sessionId: string): Promise<number> {
  const contents = (await trashEntryOf(store, sessionId))?.contents;
  if (!contents || keptPaths(contents).length < contents.ignored.length) return Infinity;
  // An entry that had no files to free tells nothing.
  return (await lastSlimmed(store))?.contents.freed_bytes || Infinity;
}

function isSmall(root: string): boolean {
  const folders = [root];
  let seen = 0;
  for (const folder of folders) {
    const entries = entriesOf(folder);
    seen += entries.length;
    if (seen > SLIMMED_AT_ONCE) return false;
    folders.push(...entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(folder, name)));
  }
  return true;
}
