import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { GITLINK_MODE, readIndex, readUnwatchedEntries } from "../git/index-file.ts";
import { lossyRecords, nulSeparated } from "../git/records.ts";
import { git } from "../git/run.ts";
import { isOn, readSettings } from "../git/settings.ts";
import { entriesOf, entryAt } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";

const GITLINK_BYTES = Buffer.from([0, 0, 0xe0, 0]);

/** An index that nowhere holds a submodule's mode has none, which saves most launches a Git call. */
export async function submodulesOf(scope: Repo, adminDir: string): Promise<string[]> {
  const indexes = entriesOf(adminDir).filter(({ name }) => name === "index" || name.startsWith("sharedindex."));
  if (!indexes.some(({ name }) => fs.readFileSync(path.join(adminDir, name)).includes(GITLINK_BYTES))) return [];
  return listSubmodules(scope);
}

async function listSubmodules(scope: Repo): Promise<string[]> {
  return (await readUnwatchedEntries(scope)).filter(({ mode }) => mode === GITLINK_MODE).map((entry) => entry.path);
}

/** Makes the real index hold `tree`, and writes no file in the worktree. */
export async function setIndex(scope: Repo, tree: string): Promise<void> {
  const isSparse = isOn(await readSettings(scope), "core.sparsecheckout");
  const before = new Set(isSparse ? (await readIndex(scope)).map((entry) => entry.path) : []);
  await git(scope, ["read-tree", "--reset", "--no-recurse-submodules", tree]);
  if (!isSparse) return;
  // What a merge added outside the sparse checkout would otherwise look deleted.
  const outside = (await readIndex(scope))
    .map((entry) => entry.path)
    .filter((name) => !before.has(name) && !entryAt(path.join(scope.cwd, name)));
  await git(scope, ["update-index", "--skip-worktree", "-z", "--stdin"], { input: nulSeparated(outside) });
}

/**
 * `git status` on the host enters every submodule and obeys its configuration. The command would have written that
 * of a new one, and could write that of a removed one in its next run, when the folder is no longer read-only.
 */
export async function requireSameSubmodules(scope: Repo, trees: readonly string[]): Promise<void> {
  const known = await listSubmodules(scope);
  for (const tree of new Set(trees)) {
    const found = lossyRecords((await git(scope, ["ls-tree", "-r", "-d", "-z", "--full-tree", tree])).stdout)
      .filter((entry) => entry.startsWith(GITLINK_MODE))
      .map((entry) => entry.slice(entry.indexOf("\t") + 1));
    const changed = [...found, ...known].filter((name) => found.includes(name) !== known.includes(name));
    if (changed.length > 0)
      throw new Refusal(
        "NESTED_REPOSITORY",
        `A submodule cannot be added or removed inside a sandbox (${some(changed)})`,
      );
  }
}
