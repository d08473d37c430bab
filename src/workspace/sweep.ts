import path from "node:path";
import { isId } from "../contract/ids.ts";
import { LIMITS } from "../contract/limits.ts";
import { asRefusal } from "../contract/refusal.ts";
import { adminDirOf } from "../git/worktrees.ts";
import { entriesOf, entryAt, remove } from "../host/files.ts";
import { type Layout, readLayout } from "../ownership/layout.ts";
import { namedLock } from "../ownership/locks.ts";
import { type Repo, statePath } from "../ownership/repo.ts";
import { openSessionBy } from "../ownership/session-table.ts";
import { ifLockFree } from "../store/lock.ts";
import { removeScratch, scratchRoot, scratchSite } from "./scratch.ts";
import { listSpares } from "./spare-table.ts";
import { dropSpares } from "./spares.ts";

/** Removes what Hedgerow made for itself and no longer needs. None of it is anyone's work. */
export async function sweepLeftovers(repo: Repo): Promise<void> {
  try {
    await sweepFiles(repo);
    const layout = await readLayout(repo);
    await dropSpares(repo, layout, "broken");
    await sweepWorktrees(repo, layout);
  } catch (error) {
    // Sessions must still be collected when, say, the configuration is broken.
    repo.progress(`Could not sweep the leftovers: ${asRefusal(error).message}`);
  }
}

function namesIn(folder: string): string[] {
  return entriesOf(folder).map(({ name }) => name);
}

function isIdle(repo: Repo, file: string): boolean {
  return repo.now().getTime() - (entryAt(file)?.mtimeMs ?? 0) > LIMITS.idle_hours * 3_600_000;
}

/** The worktree of a killed `regenerate` goes at once. Those of `verify` and of audits are caches, so they go only when idle. */
async function sweepWorktrees(repo: Repo, layout: Layout): Promise<void> {
  const { commonDir } = repo.here;
  // A kill may have left only its staging folder, or only its unregistered admin folder.
  const traces = [...namesIn(scratchRoot(layout)), ...namesIn(statePath(commonDir, "removed"))];
  const checkers = namesIn(statePath(commonDir, "locks")).filter((name) => /^(queue|audit)-/.test(name));
  for (const name of new Set(traces.map((trace) => trace.replace(/^(\.hedgerow-)?hedgerow-/, "")))) {
    const site = scratchSite(layout, name);
    if (await openSessionBy(repo.store, "admin_name", site.admin_name)) continue;
    if (/^merge-[0-9a-f]{12}$/.test(name)) await ifAllFree(repo, [name], () => removeScratch(repo, site));
    const index = path.join(adminDirOf(commonDir, site.admin_name), "index");
    if (/^(sandboxed-\w+-)?(verify|audit)-/.test(name) && isIdle(repo, index) && isIdle(repo, site.worktree))
      await ifAllFree(repo, checkers, () => removeScratch(repo, site));
  }
}

function ifAllFree(repo: Repo, [first, ...rest]: readonly string[], work: () => Promise<void>): Promise<void> {
  return first === undefined ? work() : ifLockFree(repo, namedLock(repo, first), () => ifAllFree(repo, rest, work));
}

/** Logs and lock files carry the id, or the end of the id, of what they belong to. */
async function sweepFiles(repo: Repo): Promise<void> {
  const { commonDir } = repo.here;
  // Deleting a lock file that someone may take again would let two hold it, and a session in the trash can come back.
  const sessions = await repo.store.all<{ session_id: string }>(
    "SELECT session_id FROM sessions WHERE state <> 'closed' UNION SELECT session_id FROM trash UNION SELECT session_id FROM intents",
  );
  const ids = [
    ...sessions.map(({ session_id }) => session_id),
    ...(await listSpares(repo.store)).map(({ spare_id }) => spare_id),
  ];
  const living = new Set(ids.map((id) => id.slice(-12)));

  for (const name of namesIn(statePath(commonDir, "logs"))) {
    const file = statePath(commonDir, "logs", name);
    if (isIdle(repo, file) && !living.has(name.match(/([0-9a-f]{12})-\w+\.log$/)?.[1] ?? "")) remove(file);
  }
  for (const name of namesIn(statePath(commonDir, "locks"))) {
    const lock = namedLock(repo, name);
    const isForOneId = isId(name.slice(-36)) || name.startsWith("merge-");
    if (isForOneId && !living.has(name.slice(-12)) && isIdle(repo, lock.file))
      await ifLockFree(repo, lock, async () => remove(lock.file));
  }
}
