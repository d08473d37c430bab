import { entryAt, isWithin } from "../host/files.ts";
import type { Layout } from "../ownership/layout.ts";
import { namedLock } from "../ownership/locks.ts";
import type { Site } from "../ownership/registration.ts";
import type { Repo } from "../ownership/repo.ts";
import { logEvent } from "../store/events.ts";
import { ifLockFree, type Lock } from "../store/lock.ts";
import { removeScratch } from "./scratch.ts";
import { followSpare, isUntouched, type Readiness, recipeOf } from "./spare-state.ts";
import { deleteSpare, listSpares, type Spare, setSpareReadiness } from "./spare-table.ts";

export interface ReadySpare extends Spare, Site, Pick<Readiness, "included"> {}

/** Held while a spare is being filled, taken or removed. */
export function spareLock(repo: Repo, spareId: string): Lock {
  return namedLock(repo, `spare-${spareId}`, "a spare worktree");
}

/** Without a `site`, its files stay. */
export async function dropSpare(repo: Repo, spareId: string, site: Site | undefined): Promise<void> {
  if (site) {
    // Or a half-deleted spare would look like one that somebody worked in.
    await repo.store.write((tx) => setSpareReadiness(tx, spareId, null));
    await removeScratch(repo, site);
  }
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

/** Removes all idle spares, or only those that no create would take. One that somebody worked in leaves the pool but stays on disk. */
export async function dropSpares(
  repo: Repo,
  layout: Layout,
  which: "all" | "broken",
): Promise<{ removed: number; used: string[] }> {
  const result = { removed: 0, used: [] as string[] };
  for (const { spare_id } of await listSpares(repo.store)) {
    await ifSpareIsIdle(repo, layout, spare_id, async (recorded, readiness) => {
      const spare = followSpare(repo, layout, recorded);
      const untouched = readiness && (await isUntouched(repo, spare, readiness));
      const isCurrent = readiness?.recipe === recipeOf(layout) && isWithin(layout.worktreeRoot, recorded.worktree);
      if (untouched && isCurrent && which === "broken") return;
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
      readiness?.recipe === recipeOf(layout) && (await isUntouched(repo, spare, readiness))
        ? { value: await create({ ...spare, included: readiness.included }) }
        : undefined,
    );
    if (made) return made.value;
  }
  return create();
}
