import path from "node:path";
import { LIST_SESSIONS, Refusal, RUN_DOCTOR } from "../contract/refusal.ts";
import { didYouMean } from "../contract/wording.ts";
import { HEADS, type Ref } from "../git/refs.ts";
import { gitText } from "../git/run.ts";
import { branchOfGitDir, gitDirsOnBranch, linkedGitDir, registeredWorktree } from "../git/worktrees.ts";
import { entryAt, realPath } from "../host/files.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { branchNames } from "./branch-name.ts";

export interface Adopted {
  branch: string;
  tip: string;
  /** The linked worktree that the branch is already checked out in. */
  existing?: { worktree: string; adminDir: string };
}

/** Finds what `--adopt` takes over: the named branch, else the named worktree's, else the current worktree's. */
export async function findAdopted(
  repo: Repo,
  refs: readonly Ref[],
  input: { branch?: string; worktree?: string },
): Promise<Adopted> {
  const { commonDir } = repo.here;
  const named = input.worktree === undefined ? undefined : realPath(path.resolve(repo.here.folder, input.worktree));
  const folder = named ?? (input.branch === undefined ? repo.here.worktree : undefined);
  const branch = folder && entryAt(folder) ? await branchOfWorktree(repo, folder) : input.branch;
  if (branch === undefined)
    throw new Refusal("MISSING_ARGUMENT", "--adopt needs an existing branch or linked worktree");
  if (input.branch !== undefined && input.branch !== branch)
    throw new Refusal("INVALID_WORKTREE", `${folder} is on ${branch}, not ${input.branch}`);

  const tip = refs.find(({ name }) => name === HEADS + branch)?.sha;
  if (!tip)
    throw new Refusal(
      "INVALID_BRANCH",
      `There is no branch ${branch} to adopt${didYouMean(branch, branchNames(refs))}`,
      { details: { branch } },
    );
  const adminDir = (await gitDirsOnBranch(repo, commonDir, branch)).find((gitDir) => gitDir !== commonDir);
  if (!adminDir) return { branch, tip };

  const worktree = realPath(registeredWorktree(adminDir) ?? adminDir);
  if (linkedGitDir(worktree) === adminDir && (named ?? worktree) === worktree)
    return { branch, tip, existing: { worktree, adminDir } };
  throw new Refusal(
    "INVALID_WORKTREE",
    `Git has ${branch} checked out at ${worktree}${named ? `, not ${named}` : ", which is gone or was moved"}`,
    { details: { worktree }, next: [RUN_DOCTOR] },
  );
}

async function branchOfWorktree(repo: Repo, folder: string): Promise<string> {
  const { commonDir } = repo.here;
  const gitDir = linkedGitDir(folder) ?? path.join(folder, ".git");
  if (gitDir === commonDir)
    throw new Refusal("PROTECTED_WORKTREE", `${folder} is the main checkout, which no session may own`, {
      next: [LIST_SESSIONS],
    });
  if (path.dirname(path.dirname(gitDir)) !== commonDir)
    throw new Refusal("INVALID_WORKTREE", `${folder} is not a linked worktree of this repository`, {
      details: { worktree: folder },
    });
  const branch = await branchOfGitDir(repo, gitDir);
  if (branch) return branch;
  throw new Refusal("INVALID_BRANCH", `${folder} is on no branch. Give it one with \`git switch -c\``, {
    details: { worktree: folder },
  });
}

/** An adopted branch's own work starts where it left the target. */
export async function forkPoint(repo: Repo, tip: string, targetTip: string): Promise<string> {
  return (await gitText(inRepository(repo), ["merge-base", tip, targetTip], { expect: [0, 1] })) || targetTip;
}
