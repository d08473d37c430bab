import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import {
  GITLINK_MODE,
  type IndexEntry,
  readIndex,
  readUnwatchedEntries,
  setIndexEntries,
  withScratchIndex,
} from "../git/index-file.ts";
import { foldersAbove, lossyRecords, nulSeparated } from "../git/records.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { ABSENT_MODE, indexLines, type TreeChange } from "../git/trees.ts";
import { entryAt, removeIfEmpty } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";

type Side = "before" | "after";

/** Git writes a file in multiples of this, so a shortened file of any other length is a person's edit. */
const BLOCK_BYTES = 4096;

/** Takes back a switch that may have stopped anywhere. A file that someone has edited since is left as it is. */
export async function undoSwitch(scope: Repo, switched: readonly TreeChange[]): Promise<void> {
  const changes = switched.filter(({ before, after }) => before.mode !== GITLINK_MODE && after.mode !== GITLINK_MODE);
  const [unlikeNew, unlikeOld, unwatched] = await Promise.all([
    differingOnDisk(scope, changes, "after"),
    differingOnDisk(scope, changes, "before"),
    readUnwatchedEntries(scope),
  ]);
  const skipped = skippedPaths(unwatched);
  const changed = new Set(changes.map((change) => change.path));
  const toRestore: TreeChange[] = [];
  for (const change of changes) {
    const file = path.join(scope.cwd, change.path);
    const reachable = !isBlocked(scope.cwd, change.path);
    const entry = reachable ? entryAt(file) : undefined;
    const [existed, comes] = [change.before, change.after].map(({ mode }) => mode !== ABSENT_MODE);
    if ((existed && !unlikeOld.has(change.path)) || (!entry && skipped.has(change.path))) continue;
    if (entry && !entry.isDirectory()) {
      if (!(comes && !unlikeNew.has(change.path)) && !(await isHalfWritten(scope, change))) continue;
      fs.unlinkSync(file);
    }
    // Git makes a file's folders first, and an empty one may now stand where the old file belongs.
    if (reachable && !existed && (entry || foldersAbove(change.path).some((folder) => changed.has(folder))))
      for (let folder = path.dirname(file); folder !== scope.cwd; folder = path.dirname(folder)) removeIfEmpty(folder);
    if (existed) toRestore.push(change);
  }
  await restoreFiles(scope, toRestore);
}

/** True when a file or a link stands where one of a path's folders belongs. */
function isBlocked(root: string, name: string): boolean {
  return foldersAbove(name).some((folder) => entryAt(path.join(root, folder))?.isDirectory() === false);
}

/** Throws while a file is missing, so that the record of what belongs there is kept for the next try. */
async function restoreFiles(scope: Repo, changes: readonly TreeChange[]): Promise<void> {
  const missing = (): TreeChange[] =>
    changes.filter((change) => !isBlocked(scope.cwd, change.path) && !entryAt(path.join(scope.cwd, change.path)));
  if (missing().length === 0) return;
  const result = await withScratchIndex(undefined, async (env) => {
    await setIndexEntries(scope, indexLines(missing(), "before"), env);
    // Unforced, so it writes nothing over what is there.
    return git(scope, ["checkout-index", "--all", "--quiet"], { env, userCode: true, expect: "any" });
  });
  const paths = missing().map((change) => change.path);
  if (paths.length > 0)
    throw new Refusal(
      "GIT_COMMAND_FAILED",
      `Putting back ${some(paths)} in ${scope.cwd} ${describeEnd(result)}. The next command tries again`,
      { details: outputDetails(result) },
    );
}

/** The changes whose index entry is that of one side. */
export function stagedAs(side: Side, index: readonly IndexEntry[], changes: readonly TreeChange[]): TreeChange[] {
  const staged = new Map(index.map((entry) => [entry.path, `${entry.mode} ${entry.sha}`]));
  return changes.filter(
    ({ path, [side]: { mode, sha } }) => staged.get(path) === (mode === ABSENT_MODE ? undefined : `${mode} ${sha}`),
  );
}

/** Puts back the index entries that are still as a switch left them. */
export async function undoIndexSwitch(scope: Repo, changes: readonly TreeChange[]): Promise<void> {
  const index = await readIndex(scope);
  const switched = stagedAs("after", index, changes);
  await setIndexEntries(scope, indexLines(switched, "before"));
  const skipped = skippedPaths(index);
  const sparse = switched
    .filter(({ path, before }) => before.mode !== ABSENT_MODE && skipped.has(path))
    .map((change) => change.path);
  if (sparse.length > 0)
    await git(scope, ["update-index", "--skip-worktree", "-z", "--stdin"], { input: nulSeparated(sparse) });
}

function skippedPaths(entries: readonly IndexEntry[]): Set<string> {
  return new Set(entries.filter(({ skipWorktree }) => skipWorktree).map((entry) => entry.path));
}

function differingOnDisk(scope: Repo, changes: readonly TreeChange[], side: Side): Promise<Set<string>> {
  return withScratchIndex(undefined, async (env) => {
    await setIndexEntries(scope, indexLines(changes, side), env);
    const config = { "diff.autoRefreshIndex": "true", "core.ignoreStat": "false" };
    return new Set(
      lossyRecords((await git(scope, ["diff", "--name-only", "-z", "--no-renames"], { env, config })).stdout),
    );
  });
}

/** A killed checkout leaves one file cut short, and so does a killed undo. */
async function isHalfWritten(scope: Repo, change: TreeChange): Promise<boolean> {
  const file = path.join(scope.cwd, change.path);
  const entry = entryAt(file);
  if (!entry?.isFile() || entry.size % BLOCK_BYTES !== 0) return false;
  const sides = [change.after, change.before].filter(({ mode }) => mode !== ABSENT_MODE);
  // No filter is run for this, since a failing one may be what stopped the checkout.
  if (entry.size === 0) return true;
  const written = fs.readFileSync(file);
  for (const { sha } of sides) {
    const { stdout: whole } = await git(scope, ["cat-file", "--filters", `--path=${change.path}`, sha], {
      expect: "any",
    });
    if (written.length < whole.length && whole.subarray(0, written.length).equals(written)) return true;
  }
  return false;
}
