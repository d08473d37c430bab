import path from "node:path";
import { clearAbandoned, worktreeLockFiles } from "../git/lock-files.ts";
import { git } from "../git/run.ts";
import { adminDirOf, linkedGitDir, missingAdminFiles, registeredWorktree } from "../git/worktrees.ts";
import { remove, removeTree } from "../host/files.ts";
import type { Layout } from "../ownership/layout.ts";
import { registerWorktree, type Site, unregisterWorktree } from "../ownership/registration.ts";
import { inWorktree, type Repo, statePath } from "../ownership/repo.ts";

// Worktrees that are Hedgerow's own: spares, and the places where `verify` and `regenerate` run.

const SCRATCH_FOLDER = ".hedgerow-work";

export function scratchRoot({ worktreeRoot }: Layout): string {
  return path.join(worktreeRoot, SCRATCH_FOLDER);
}

export function scratchSite(layout: Layout, name: string): Site {
  return {
    repository: layout.repository,
    worktree: path.join(scratchRoot(layout), name),
    admin_name: `hedgerow-${name}`,
  };
}

export function isRegistered({ here }: Repo, site: Site): boolean {
  const adminDir = adminDirOf(here.commonDir, site.admin_name);
  return (
    linkedGitDir(site.worktree) === adminDir &&
    registeredWorktree(adminDir) === site.worktree &&
    missingAdminFiles(adminDir).length === 0
  );
}

/** Makes the tracked files exactly those of `commit`, whatever state the worktree was left in. The caller holds its lock. */
export async function checkOutScratch(
  repo: Repo,
  site: Site,
  commit: string,
  { whole }: { whole: boolean },
): Promise<Repo> {
  const adminDir = adminDirOf(repo.here.commonDir, site.admin_name);
  if (isRegistered(repo, site)) {
    await clearAbandoned(worktreeLockFiles(adminDir), [site.worktree]);
  } else {
    await removeScratch(repo, site);
    await registerWorktree(repo, site, { commit });
  }
  // A new worktree inherits the main checkout's sparse patterns.
  if (whole) remove(path.join(adminDir, "info", "sparse-checkout"));
  const scope = inWorktree(repo, site.worktree);
  const config = { "core.hooksPath": "/dev/null", "checkout.workers": "0" };
  await git(scope, ["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit, "--"], {
    userCode: true,
    config,
  });
  return scope;
}

export async function removeScratch(repo: Repo, site: Site): Promise<void> {
  const doomed = statePath(repo.here.commonDir, "removed", site.admin_name);
  await removeTree(doomed);
  await unregisterWorktree(repo, site, doomed);
  for (const folder of [site.worktree, doomed]) await removeTree(folder);
}
