import { Refusal } from "../contract/refusal.ts";
import { didYouMean } from "../contract/wording.ts";
import { HEADS, listRefs, type Ref, requireBranchName, resolveCommit } from "../git/refs.ts";
import { chooseRemote, fetchBranch, readRemoteDefault } from "../git/remote.ts";
import { branchOfGitDir } from "../git/worktrees.ts";
import type { Layout } from "../ownership/layout.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { findTargetTip, teamRemoteOf } from "../ownership/target-copy.ts";
import { branchNames } from "./branch-name.ts";

export const ORIGIN_HEAD = "refs/remotes/origin/HEAD";

export interface StartingPoint {
  target: string;

  tip: string;
  /** Branches that no session may own. */
  protectedBranches: string[];
}

/** `refs` holds the local branches and `origin/HEAD`. */
export async function findTarget(
  repo: Repo,
  layout: Layout,
  refs: readonly Ref[],
  named: string | undefined,
): Promise<StartingPoint> {
  const remoteDefault =
    refs.find(({ name }) => name === ORIGIN_HEAD)?.pointsAt.replace("refs/remotes/origin/", "") || undefined;
  const checkedOut = await branchOfGitDir(repo, repo.here.commonDir);
  const chosen = named ?? layout.config.target ?? remoteDefault ?? checkedOut;
  if (chosen === undefined)
    throw new Refusal(
      "INVALID_BASE_REF",
      "The main checkout is on no branch, so there is no target. Name one with --target",
    );

  const target = requireBranchName(chosen.startsWith(HEADS) ? chosen.slice(HEADS.length) : chosen);
  const local = teamRemoteOf(repo) ? undefined : refs.find(({ name }) => name === HEADS + target);
  const tip = (local ?? (await findTargetTip(repo, target)))?.sha;
  if (tip === undefined) {
    const cause =
      target === checkedOut ? "has no commit yet" : `is not a branch${didYouMean(target, branchNames(refs))}`;
    throw new Refusal("INVALID_BASE_REF", `The target ${target} ${cause}`, { details: { target } });
  }
  return {
    target,
    tip,
    protectedBranches: [target, layout.config.target, remoteDefault, checkedOut].filter((name) => name !== undefined),
  };
}

/** The target of a session that would be created now. */
export async function defaultTarget(repo: Repo, layout: Layout, named?: string): Promise<StartingPoint> {
  return findTarget(repo, layout, await listRefs(inRepository(repo), [HEADS, ORIGIN_HEAD]), named);
}

export async function findBase(
  repo: Repo,
  layout: Layout,
  start: StartingPoint,
  input: { base?: string; target?: string; fetch?: boolean },
): Promise<string> {
  if (input.fetch) {
    const scope = inWorktree(repo, layout.repository);
    const remote = chooseRemote(layout.settings);
    repo.progress(`Fetching from ${remote}`);
    return fetchBranch(
      scope,
      remote,
      (input.target ?? layout.config.target) ? start.target : await readRemoteDefault(scope, remote),
    );
  }
  const base = input.base === undefined ? start.tip : await resolveCommit(repo, input.base);
  if (base) return base;
  throw new Refusal("INVALID_BASE_REF", `--base ${input.base} does not name a commit`, {
    details: { base: input.base },
  });
}
