import { HEADS, listRefs } from "../git/refs.ts";
import { gitDirsOnBranch, registeredWorktree } from "../git/worktrees.ts";
import { findRepository } from "../ownership/layout.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { openSessionBy } from "../ownership/session-table.ts";

export interface BranchUse {
  worktree: string | null;
  refs: string[];
  refs_readable: boolean;
  claimed: boolean;
}

async function worktreeOn(repo: Repo, branch: string): Promise<string | undefined> {
  const { commonDir } = repo.here;
  const gitDirs = await gitDirsOnBranch(inRepository(repo), commonDir, branch);
  const linked = gitDirs.find((gitDir) => gitDir !== commonDir);
  if (linked) return registeredWorktree(linked);
  const main = gitDirs.length > 0 ? (await findRepository(repo)).repository : undefined;
  // A bare repository's HEAD is no checkout.
  return main === commonDir ? undefined : main;
}

/** What other than a conversation shows that a branch is in use. It asks no remote. */
export async function findBranchUse(repo: Repo, branch: string): Promise<BranchUse> {
  const names = [HEADS + branch, `refs/remotes/origin/${branch}`];
  const [worktree, listed, session] = await Promise.all([
    worktreeOn(repo, branch),
    listRefs(inRepository(repo), names).catch(() => repo.signal.throwIfAborted()),
    openSessionBy(repo.store, "branch", branch),
  ]);
  const refs = (listed || []).map(({ name }) => name).filter((name) => names.includes(name));
  return {
    worktree: worktree ?? null,
    refs,
    refs_readable: listed !== undefined,
    claimed: worktree !== undefined || session !== undefined || refs.length > 0,
  };
}
