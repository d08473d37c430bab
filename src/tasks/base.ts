import { type NextAction, Refusal } from "../contract/refusal.ts";
import { HEADS, isAncestor, resolveCommit } from "../git/refs.ts";
import { fetchBranch } from "../git/remote.ts";
import { readTarget } from "../landing/target.ts";
import type { Layout } from "../ownership/layout.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { fetchTarget, findTargetTip, teamRemoteOf } from "../ownership/target-copy.ts";

export const REVIEW_BRANCH = "hedgerow/review";

export async function reviewTip(repo: Repo): Promise<string | undefined> {
  return teamRemoteOf(repo)
    ? (await findTargetTip(repo, REVIEW_BRANCH))?.sha
    : resolveCommit(inRepository(repo), HEADS + REVIEW_BRANCH);
}

/** The tip of the target's upstream, freshly fetched, or null when it has none. `offlineArgv` is the way round a refusal. */
export async function fetchUpstream(
  repo: Repo,
  { repository, settings }: Layout,
  target: string,
  offlineArgv: string[],
): Promise<string | null> {
  const shared = teamRemoteOf(repo);
  // A team's target is the remote's already.
  if (shared) return fetchTarget(repo, shared, target).then(() => null);
  const [remote, merge] = [settings.get(`branch.${target}.remote`), settings.get(`branch.${target}.merge`)];
  if (!remote || remote === "." || !merge?.startsWith(HEADS)) return null;
  const branch = merge.slice(HEADS.length);
  const next: NextAction[] = [{ id: "go-offline", why: `Go by the local ${target} alone`, argv: offlineArgv }];
  repo.progress(`Fetching ${branch} from ${remote}`);
  const upstream = await fetchBranch(inWorktree(repo, repository), remote, branch).catch((error) => {
    throw error instanceof Refusal && error.code === "FETCH_FAILED"
      ? new Refusal(error.code, error.message, { details: error.details, next })
      : error;
  });
  const { sha: tip } = await readTarget(repo, target);
  const scope = inRepository(repo);
  if ((await isAncestor(scope, upstream, tip)) || (await isAncestor(scope, tip, upstream))) return upstream;
  throw new Refusal("TASK_NOT_READY", `${target} and ${remote}/${branch} have diverged. Merge or rebase them first`, {
    details: { target, tip, upstream },
    next,
  });
}

/** What work builds on. */
export interface Start {
  target: string;
  /** The tip of the real target's upstream, if it was fetched. */
  upstream: string | null;
}

/** Where new work starts: the target's tip, or its upstream's where that is ahead. */
export async function baseOf(repo: Repo, { target, upstream }: Start): Promise<string> {
  const { sha: tip } = await readTarget(repo, target);
  return upstream && upstream !== tip && (await isAncestor(inRepository(repo), tip, upstream)) ? upstream : tip;
}
