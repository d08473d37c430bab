import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { uninterruptible } from "../contract/context.ts";
import { newId } from "../contract/ids.ts";
import { git } from "../git/run.ts";
import { readStatus } from "../git/status.ts";
import { entryAt, isWithin } from "../host/files.ts";
import type { Layout } from "../ownership/layout.ts";
import { namedLock } from "../ownership/locks.ts";
import type { Site } from "../ownership/registration.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { logEvent } from "../store/events.ts";
import { ifLockFree, type Lock, withLock } from "../store/lock.ts";
import { disposableOf } from "./disposable.ts";
import { copyIncludes } from "./includes.ts";
import { blockToGive, freeBlock } from "./ports.ts";
import { checkOutScratch, isRegistered, removeScratch, scratchSite } from "./scratch.ts";
import { deleteSpare, insertSpare, listSpares, markSpareReady, type Spare } from "./spare-table.ts";
import { commandRefusal, runUserCommand } from "./user-command.ts";

interface Readiness {
  state: string;
  included: string[];
}

export interface ReadySpare extends Spare, Site, Pick<Readiness, "included"> {}

/** Held while a spare is being filled, taken or removed. */
function spareLock(repo: Repo, spareId: string): Lock {
  return namedLock(repo, `spare-${spareId}`, "a spare worktree");
}

/** All that Git sees of a worktree, down to when each file that is not as committed last changed. */
async function stateOf(scope: Repo): Promise<string> {
  const { head, branch, changes, ignored } = await readStatus(scope, { ignored: true, lenient: true });
  const loose = [...changes.map((change) => change.path), ...ignored.filter((name) => !name.endsWith("/"))];
  return JSON.stringify([
    head,
    branch,
    changes.map(({ record }) => record),
    ignored,
    loose.map((name) => entryAt(path.join(scope.cwd, name))?.mtimeMs),
  ]);
}

async function isUntouched(repo: Repo, site: Site, { state }: Readiness): Promise<boolean> {
  return isRegistered(repo, site) && (await stateOf(inWorktree(repo, site.worktree))) === state;
}

/** Tops the pool up to `count`, and returns how many it made. */
export async function fillSpares(repo: Repo, layout: Layout, tip: string, count: number): Promise<number> {
  await dropSpares(repo, layout, "broken");
  let made = 0;
  while (await addSpare(repo, layout, tip, count)) made++;
  return made;
}

async function addSpare(caller: Repo, layout: Layout, tip: string, count: number): Promise<boolean> {
  if ((await listSpares(caller.store)).length >= count) return false;
  const spare_id = newId(caller);
  const site = scratchSite(layout, `spare-${spare_id.slice(-12)}`);
  const seenFree = await freeBlock(caller.store);
  return withLock(caller, spareLock(caller, spare_id), async (repo) => {
    const port = await repo.store.write(async (tx) => {
      if ((await listSpares(tx)).length >= count) return undefined;
      const given = await blockToGive(tx, seenFree);
      await insertSpare(tx, {
        spare_id,
        admin_name: site.admin_name,
        worktree: site.worktree,
        port: given,
        ready: null,
      });
      await logEvent(tx, null, "spare.started", { worktree: site.worktree });
      return given;
    });
    if (port === undefined) return false;
    try {
      const ready = JSON.stringify(await prepare(repo, layout, site, tip, port));
      await repo.store.write(async (tx) => {
        await markSpareReady(tx, spare_id, ready);
        await logEvent(tx, null, "spare.ready", { worktree: site.worktree });
      });
      return true;
    } catch (error) {
      await dropSpare(uninterruptible(repo), spare_id, site);
      throw error;
    }
  });
}

async function prepare(
  repo: Repo,
  { repository, config }: Layout,
  site: Site,
  tip: string,
  port: number,
): Promise<Readiness> {
  repo.progress("Preparing a spare worktree");
  const scope = await checkOutScratch(repo, site, tip, { whole: false });
  const checkedOutIn = Math.floor(repo.now().getTime() / 1000);
  const included = await copyIncludes(repo, repository, site.worktree, disposableOf(config));
  const variables = { HEDGEROW_SESSION_ID: "", HEDGEROW_REPOSITORY: repository, HEDGEROW_PORT: String(port) };
  const failed = await runUserCommand(
    repo,
    { folder: site.worktree, variables, config, logName: site.admin_name },
    "setup",
    config.setup,
  );
  if (failed)
    throw commandRefusal("SETUP_FAILED", failed, "No spare was kept", [
      { id: "fill-spares", why: "Try again once the cause is fixed", argv: ["spares", "fill"] },
    ]);

  // Git rereads every file that was written in the same second as the index. Paying for that now makes the create quick.
  await sleep(Math.max(0, (checkedOutIn + 1) * 1000 + 20 - repo.now().getTime()), undefined, { signal: repo.signal });
  await git(scope, ["update-index", "-q", "--refresh", "--force-write-index"], { userCode: true, expect: [0, 1] });
  return { state: await stateOf(scope), included };
}

async function dropSpare(repo: Repo, spareId: string, site: Site | undefined): Promise<void> {
  if (site) await removeScratch(repo, site);
  await repo.store.write(async (tx) => {
    await deleteSpare(tx, spareId);
    await logEvent(tx, null, site ? "spare.removed" : "spare.abandoned");
  });
}

/** Runs `work` on a spare as it is now, unless someone else is busy with it or has taken it. */
function ifSpareIsIdle<T>(
  repo: Repo,
  layout: Layout,
  spareId: string,
  work: (spare: Spare & Site, readiness: Readiness | undefined) => Promise<T>,
): Promise<T | undefined> {
  return ifLockFree(repo, spareLock(repo, spareId), async () => {
    const spare = (await listSpares(repo.store)).find(({ spare_id }) => spare_id === spareId);
    return (
      spare &&
      work({ ...spare, repository: layout.repository }, spare.ready === null ? undefined : JSON.parse(spare.ready))
    );
  });
}

/** Removes all idle spares, or only the unfinished and the damaged. One that somebody worked in leaves the pool but stays on disk. */
export async function dropSpares(
  repo: Repo,
  layout: Layout,
  which: "all" | "broken",
): Promise<{ removed: number; used: string[] }> {
  const result = { removed: 0, used: [] as string[] };
  for (const { spare_id } of await listSpares(repo.store)) {
    await ifSpareIsIdle(repo, layout, spare_id, async (spare, readiness) => {
      const untouched = readiness && (await isUntouched(repo, spare, readiness));
      if (untouched && which === "broken") return;
      const used = readiness && !untouched && entryAt(spare.worktree);
      if (used) result.used.push(spare.worktree);
      else result.removed++;
      await dropSpare(repo, spare_id, used ? undefined : spare);
    });
  }
  return result;
}

/** Runs `create` with a never-used spare under `root`, which it may take, or with none. */
export async function withSpare<T>(
  repo: Repo,
  layout: Layout,
  root: string,
  create: (spare?: ReadySpare) => Promise<T>,
): Promise<T> {
  for (const { spare_id, worktree, ready } of await listSpares(repo.store)) {
    if (ready === null || !isWithin(root, worktree)) continue;
    const made = await ifSpareIsIdle(repo, layout, spare_id, async (spare, readiness) =>
      readiness && (await isUntouched(repo, spare, readiness))
        ? { value: await create({ ...spare, included: readiness.included }) }
        : undefined,
    );
    if (made) return made.value;
  }
  return create();
}
