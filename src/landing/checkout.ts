import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../contract/refusal.ts";
import {
  findHiddenEdits,
  GITLINK_MODE,
  readIndex,
  readUnwatchedEntries,
  setIndexEntries,
  withScratchIndex,
} from "../git/index-file.ts";
import { lossyRecords, nulSeparated, sortedPaths } from "../git/records.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { type Change, readStatus } from "../git/status.ts";
import { ABSENT_MODE, indexLines, type TreeChange } from "../git/trees.ts";
import { entriesOf, entryAt, realPath, removeIfEmpty } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { collidesWithAny } from "./path-set.ts";

// Moving a live checkout from one tree to another, for `sync` and for the target's checkout. `scope` is in that checkout.

export interface Obstacles {
  /** Uncommitted changes on or around the paths that would change. */
  changed: Change[];
  /** What Git would overwrite without a word: ignored files, and edits hidden from its status. */
  unseen: string[];
}

export async function findObstacles(scope: Repo, changes: readonly TreeChange[]): Promise<Obstacles> {
  const collides = collidesWithAny(changes.map((change) => change.path));
  const [status, unwatched] = await Promise.all([
    readStatus(scope, { committable: true, lenient: true }),
    readUnwatchedEntries(scope),
  ]);
  const changed = status.changes.filter((change) => collides(change.path));
  const hidden = await findHiddenEdits(
    scope,
    unwatched.filter((entry) => collides(entry.path)),
  );

  const accounted = new Set(
    [...changes.filter(({ before }) => before.mode !== ABSENT_MODE), ...changed].map((change) => change.path),
  );
  const ignored = changes
    .filter(({ after }) => after.mode !== ABSENT_MODE)
    .flatMap((change) => occupants(scope.cwd, change, accounted));
  return { changed, unseen: sortedPaths([...hidden, ...ignored]) };
}

/** The files that lie where a path has to go, other than the accounted ones. */
function occupants(root: string, { path: name, before, after }: TreeChange, accounted: ReadonlySet<string>): string[] {
  const replacesSubmodule = before.mode === GITLINK_MODE && after.mode !== GITLINK_MODE;
  if (before.mode !== ABSENT_MODE && !replacesSubmodule) return [];
  const segments = name.split("/");
  for (let depth = 1; depth <= segments.length; depth++) {
    const start = segments.slice(0, depth).join("/");
    const entry = entryAt(path.join(root, start));
    if (!entry) return [];
    if (!entry.isDirectory()) return accounted.has(start) ? [] : [start];
  }
  const filesIn = (folder: string): string[] =>
    entriesOf(path.join(root, folder)).flatMap((entry) =>
      entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
    );
  return after.mode === GITLINK_MODE ? [] : filesIn(name).filter((file) => !accounted.has(file));
}

const INDEX_PATIENCE_MS = 3000;

/** Changes the files and index entries that differ between two trees, and no others. Git itself refuses when one has been edited. */
export async function switchCheckout(scope: Repo, from: string, to: string): Promise<void> {
  for (let waited = 0; ; waited += 50) {
    await git(scope, ["update-index", "-q", "--unmerged", "--refresh"], { userCode: true, expect: "any" });
    const result = await git(scope, ["read-tree", "-m", "-u", "--no-recurse-submodules", from, to], {
      userCode: true,
      expect: "any",
    });
    if (result.status === 0) return;
    // Editors take the index's lock for moments, all day long.
    if (!result.tail.includes("index.lock") || waited >= INDEX_PATIENCE_MS) {
      throw new Refusal("GIT_COMMAND_FAILED", `Updating ${scope.cwd} ${describeEnd(result)}`, {
        details: outputDetails(result),
      });
    }
    await sleep(50);
  }
}

/** Takes back a switch that may have stopped anywhere. A file that someone has edited since is left as it is. */
export async function undoSwitch(scope: Repo, switched: readonly TreeChange[]): Promise<void> {
  const changes = switched.filter(({ before, after }) => before.mode !== GITLINK_MODE && after.mode !== GITLINK_MODE);
  const [unlikeNew, unlikeOld] = await Promise.all([
    differingOnDisk(scope, changes, "after"),
    differingOnDisk(scope, changes, "before"),
  ]);
  const skipped = new Set(
    (await readUnwatchedEntries(scope)).filter(({ skipWorktree }) => skipWorktree).map((entry) => entry.path),
  );
  const toRestore: TreeChange[] = [];
  for (const change of changes) {
    const file = path.join(scope.cwd, change.path);
    const entry = realPath(path.dirname(file)) === path.dirname(file) ? entryAt(file) : undefined;
    const [existed, comes] = [change.before, change.after].map(({ mode }) => mode !== ABSENT_MODE);
    if ((existed && !unlikeOld.has(change.path)) || (!entry && skipped.has(change.path))) continue;
    if (entry && !entry.isDirectory()) {
      if (!comes || (unlikeNew.has(change.path) && !(await isHalfWritten(scope, change, file)))) continue;
      fs.unlinkSync(file);
      for (let folder = path.dirname(file); folder !== scope.cwd && removeIfEmpty(folder); )
        folder = path.dirname(folder);
    }
    if (existed) toRestore.push(change);
  }
  await withScratchIndex(undefined, async (env) => {
    await setIndexEntries(scope, indexLines(toRestore, "before"), env);
    // Unforced, so it writes nothing over what is there.
    await git(scope, ["checkout-index", "--all", "--quiet"], { env, userCode: true, expect: "any" });
  });
}

/** Puts back the index entries that are still as a switch left them. */
export async function undoIndexSwitch(scope: Repo, changes: readonly TreeChange[]): Promise<void> {
  const index = await readIndex(scope);
  const staged = new Map(index.map((entry) => [entry.path, `${entry.mode} ${entry.sha}`]));
  const switched = changes.filter(
    ({ path, after }) => staged.get(path) === (after.mode === ABSENT_MODE ? undefined : `${after.mode} ${after.sha}`),
  );
  await setIndexEntries(scope, indexLines(switched, "before"));
  const skipped = new Set(index.filter(({ skipWorktree }) => skipWorktree).map((entry) => entry.path));
  const sparse = switched
    .filter(({ path, before }) => before.mode !== ABSENT_MODE && skipped.has(path))
    .map((change) => change.path);
  if (sparse.length > 0)
    await git(scope, ["update-index", "--skip-worktree", "-z", "--stdin"], { input: nulSeparated(sparse) });
}

function differingOnDisk(scope: Repo, changes: readonly TreeChange[], side: "before" | "after"): Promise<Set<string>> {
  return withScratchIndex(undefined, async (env) => {
    await setIndexEntries(scope, indexLines(changes, side), env);
    const config = { "diff.autoRefreshIndex": "true", "core.ignoreStat": "false" };
    return new Set(
      lossyRecords((await git(scope, ["diff", "--name-only", "-z", "--no-renames"], { env, config })).stdout),
    );
  });
}

/** A killed checkout leaves one file cut short. */
async function isHalfWritten(scope: Repo, change: TreeChange, file: string): Promise<boolean> {
  if (!entryAt(file)?.isFile()) return false;
  const written = fs.readFileSync(file);
  const { stdout: whole } = await git(scope, ["cat-file", "--filters", `--path=${change.path}`, change.after.sha]);
  // Git writes in blocks, so any other length is a person's edit.
  return (
    written.length % 4096 === 0 && written.length < whole.length && whole.subarray(0, written.length).equals(written)
  );
}
