import { setTimeout as sleep } from "node:timers/promises";
import { uninterruptible } from "../contract/context.ts";
import { newId } from "../contract/ids.ts";
import { git } from "../git/run.ts";
import type { Layout } from "../ownership/layout.ts";
import type { Site } from "../ownership/registration.ts";
import type { Repo } from "../ownership/repo.ts";
import { logEvent } from "../store/events.ts";
import { withLock } from "../store/lock.ts";
import { disposableOf } from "./disposable.ts";
import { copyIncludes } from "./includes.ts";
import { blockToGive, freeBlock } from "./ports.ts";
import { checkOutScratch, scratchSite } from "./scratch.ts";
import { type Readiness, recipeOf, stateOf } from "./spare-state.ts";
import { insertSpare, listSpares, setSpareReadiness } from "./spare-table.ts";
import { dropSpare, dropSpares, spareLock } from "./spares.ts";
import { commandRefusal, runUserCommand, sessionVariables } from "./user-command.ts";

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
        await setSpareReadiness(tx, spare_id, ready);
        await logEvent(tx, null, "spare.ready", { worktree: site.worktree });
      });
      return true;
    } catch (error) {
      await dropSpare(uninterruptible(repo), spare_id, site);
      throw error;
    }
  });
}

async function prepare(repo: Repo, layout: Layout, site: Site, tip: string, port: number): Promise<Readiness> {
  const { repository, config } = layout;
  repo.progress("Preparing a spare worktree");
  const scope = await checkOutScratch(repo, site, tip, { whole: false });
  const checkedOutIn = Math.floor(repo.now().getTime() / 1000);
  const included = await copyIncludes(repo, repository, site.worktree, disposableOf(config));
  // Every variable is set, or the caller's own session would show through.
  const variables = sessionVariables({ session_id: "", branch: "", target: "", worktree: "", repository, port });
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
  return { state: await stateOf(scope), included, recipe: recipeOf(layout) };
}
