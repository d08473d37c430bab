import path from "node:path";
import { GITLINK_MODE, type IndexEntry, readUnwatchedEntries } from "../git/index-file.ts";
import { gitText } from "../git/run.ts";
import { readStatus, type Status } from "../git/status.ts";
import { adminDirOf, linkedGitDir } from "../git/worktrees.ts";
import { entriesOf, entryAt } from "../host/files.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { isDisposable } from "../workspace/disposable.ts";

export interface NestedWork {
  path: string;
  holds: string;
}

/** The outermost repositories at or below a folder. Links are not followed. */
export function findRepositories(
  root: string,
  folder: string,
  skip: (folder: string) => boolean = () => false,
): string[] {
  if (skip(folder)) return [];
  const entries = entriesOf(path.join(root, folder));
  if (entries.some(({ name }) => name === ".git")) return [folder];
  return entries
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => findRepositories(root, `${folder}/${name}`, skip));
}

/** The submodules and other repositories in a worktree that hold the only copy of something. */
export async function findNestedWork(
  scope: Repo,
  status: Status,
  index: readonly IndexEntry[],
  disposable: readonly string[],
): Promise<NestedWork[]> {
  const ignoredFolders = status.ignored.filter((name) => name.endsWith("/")).map((name) => name.slice(0, -1));
  const submodules = index.filter(({ mode }) => mode === GITLINK_MODE).map((entry) => entry.path);
  const nested = [
    ...submodules,
    ...status.changes.filter(({ untracked, repository }) => untracked && repository).map((change) => change.path),
    ...ignoredFolders.flatMap((folder) =>
      findRepositories(scope.cwd, folder, (inner) => isDisposable(disposable, inner)),
    ),
  ];
  const found: NestedWork[] = [];
  for (const folder of nested.filter((name) => entryAt(path.join(scope.cwd, name, ".git")))) {
    // Git would obey its configuration. A submodule's is safe, because sandboxes get that folder read-only.
    if (scope.confined && !submodules.includes(folder)) {
      found.push({ path: folder, holds: "a repository that a sandbox may have made, which is never opened" });
      continue;
    }
    const inner = await workIn(inWorktree(scope, path.join(scope.cwd, folder)), disposable).catch(() => [
      { path: ".", holds: "a repository that Git cannot read" },
    ]);
    found.push(...inner.map((work) => ({ ...work, path: path.posix.join(folder, work.path) })));
  }
  return found;
}

/** The stores of submodules that were removed or deinitialized. They stay in the admin folder, and retire with it. */
export async function findShelvedWork(
  scope: Repo,
  adminDir: string,
  index: readonly IndexEntry[],
): Promise<NestedWork[]> {
  const modules = path.join(adminDir, "modules");
  const inUse = index
    .filter(({ mode }) => mode === GITLINK_MODE)
    .map((entry) => linkedGitDir(path.join(scope.cwd, entry.path)));
  const found: NestedWork[] = [];
  for (const gitDir of storesIn(modules).filter((store) => !inUse.includes(store)))
    if (await hasUnpushed({ ...scope, gitDir })) found.push({ path: path.relative(modules, gitDir), holds: UNPUSHED });
  return found;
}

function storesIn(folder: string): string[] {
  if (entryAt(path.join(folder, "HEAD"))?.isFile()) return [folder];
  return entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? storesIn(path.join(folder, entry.name)) : []));
}

const UNPUSHED = "commits or a stash that no remote has";

async function hasUnpushed(scope: Repo): Promise<boolean> {
  const revisions = ["HEAD", "--branches", "refs/stash", "--not", "--remotes", "FETCH_HEAD"];
  // A store may name a worktree that no longer exists.
  const env = { GIT_WORK_TREE: scope.cwd };
  return (await gitText(scope, ["rev-list", "--max-count=1", "--ignore-missing", ...revisions, "--"], { env })) !== "";
}

async function workIn(folder: Repo, disposable: readonly string[]): Promise<NestedWork[]> {
  const link = linkedGitDir(folder.cwd);
  if (link && link === adminDirOf(folder.here.commonDir, path.basename(link)) && entryAt(link))
    return [{ path: ".", holds: "another worktree of this repository" }];
  // Named outright, so that a broken .git does not make Git answer for the worktree around it.
  const scope = { ...folder, gitDir: path.join(folder.cwd, ".git") };
  const [status, index, unpushed] = await Promise.all([
    readStatus(scope, { ignored: true, lenient: true }),
    readUnwatchedEntries(scope),
    hasUnpushed(scope),
  ]);
  if (unpushed) return [{ path: ".", holds: UNPUSHED }];
  const deeper = await findNestedWork(folder, status, index, disposable);
  return deeper.length === 0 && status.changes.length > 0 ? [{ path: ".", holds: "uncommitted changes" }] : deeper;
}
