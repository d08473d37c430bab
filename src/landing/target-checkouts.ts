import { excerpt } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { operationInProgress } from "../git/operation.ts";
import { sortedPaths } from "../git/records.ts";
import { diffTrees } from "../git/trees.ts";
import { gitDirsOnBranch, linkedGitDir, registeredWorktree } from "../git/worktrees.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { findObstacles } from "./obstacles.ts";

export interface Checkout {
  worktree: string;
  gitDir: string;
}

export function targetDirty(worktree: string, problem: string, paths: string[] = []): Refusal {
  return new Refusal("TARGET_DIRTY", `The target is checked out in ${worktree}, where ${problem}`, {
    details: { target_worktree: worktree, ...excerpt("paths", paths) },
  });
}

/** Where Git has a branch checked out. `repository` is the main checkout. */
export async function checkoutsOf(repo: Repo, repository: string, branch: string): Promise<Checkout[]> {
  const { commonDir } = repo.here;
  return (await gitDirsOnBranch(repo, commonDir, branch)).flatMap((gitDir) => {
    const worktree = gitDir === commonDir ? repository : registeredWorktree(gitDir);
    return worktree && worktree !== commonDir ? [{ worktree, gitDir }] : [];
  });
}

export function isInPlace({ here }: Repo, { worktree, gitDir }: Checkout): boolean {
  return gitDir === here.commonDir || linkedGitDir(worktree) === gitDir;
}

/** The checkouts of a branch, once each is seen to have nothing in the way of a move. */
export async function clearCheckouts(
  repo: Repo,
  repository: string,
  branch: string,
  from: string,
  to: string,
): Promise<Checkout[]> {
  const checkouts = await checkoutsOf(repo, repository, branch);
  for (const checkout of checkouts) {
    const { worktree, gitDir } = checkout;
    // It may only have been moved or unmounted, and its next commit would then revert the landing.
    if (!isInPlace(repo, checkout))
      throw targetDirty(
        worktree,
        "it is no longer found. Run `git worktree repair` in its new place, or `git worktree remove` on this one",
      );
    const scope = inWorktree(repo, worktree);
    const operation = await operationInProgress(scope, gitDir);
    if (operation) throw targetDirty(worktree, `git ${operation} is under way`);
    const { changed, unseen } = await findObstacles(scope, await diffTrees(scope, from, to));
    const paths = sortedPaths([...changed.map((change) => change.path), ...unseen]);
    if (paths.length > 0) throw targetDirty(worktree, `${some(paths)} would be overwritten. Commit or move it`, paths);
  }
  return checkouts;
}
