import { readLooseRef } from "../git/locate.ts";
import { isAncestor, listBranchCopies, preferredCopy, type Ref, resolveCommit, updateRefs } from "../git/refs.ts";
import { fetchBranch, readRemoteBranch } from "../git/remote.ts";

import type { Transaction } from "../store/store.ts";
import { findRepository } from "./layout.ts";
import { inRepository, inWorktree, type Repo } from "./repo.ts";

// Alone, a target is the local branch. In a team it is the remote's, and the local one only follows.

export function teamRemoteOf({ store }: Repo): string | undefined {
  return store.team?.remote ?? undefined;
}

/** Picks the target's tip from its copies. */
export function targetCopy(repo: Repo, refs: readonly Ref[], target: string): Ref | undefined {
  const remote = teamRemoteOf(repo);
  return (remote && refs.find(({ name }) => name === trackingRef(remote, target))) || preferredCopy(refs, target);
}

export function trackingRef(remote: string, branch: string): string {
  return `refs/remotes/${remote}/${branch}`;
}

/** The target's tip, with every landing that any host has made on it. */
export async function findTargetTip(repo: Repo, target: string): Promise<Ref | undefined> {
  await learnOfLandings(repo, target);
  return targetCopy(repo, await listBranchCopies(inRepository(repo), target), target);
}

export function recordTeamTip(tx: Transaction, target: string, commit: string): Promise<void> {
  return tx.run(
    "INSERT INTO targets (target, commit_sha) VALUES (?, ?) ON CONFLICT (target) DO UPDATE SET commit_sha = excluded.commit_sha",
    target,
    commit,
  );
}

/** Fetches a team's target only when the store and this clone disagree on its tip, so an edit seldom waits for the network. */
export async function learnOfLandings(repo: Repo, target: string): Promise<void> {
  const remote = teamRemoteOf(repo);
  const row =
    remote && (await repo.store.get<{ commit_sha: string }>("SELECT commit_sha FROM targets WHERE target = ?", target));
  if (!remote || !row) return;
  const [scope, ref, landed] = [inRepository(repo), trackingRef(remote, target), row.commit_sha];
  if (readLooseRef(repo.here.commonDir, ref) === landed) return;
  const known = await resolveCommit(scope, ref);
  if (known === landed) return;
  const tip = await fetchTarget(repo, remote, target).catch(async (error) => {
    if (known && (await resolveCommit(scope, landed)) && (await isAncestor(scope, landed, known))) return landed;
    throw error;
  });
  if (tip === landed) return;
  // The remote was pushed to from outside, rewritten, or moved by a landing that died before it was recorded.
  await repo.store.write((tx) =>
    tip === null
      ? tx.run("DELETE FROM targets WHERE target = ? AND commit_sha = ?", target, landed)
      : tx.run("UPDATE targets SET commit_sha = ? WHERE target = ? AND commit_sha = ?", tip, target, landed),
  );
}

/** Null when the remote has no such branch, in which case this clone forgets its copy too. */
export async function fetchTarget(repo: Repo, remote: string, target: string): Promise<string | null> {
  const scope = await forRemote(repo);
  return fetchBranch(scope, remote, target).catch(async (error) => {
    if ((await readRemoteBranch(scope, remote, target)) !== null) throw error;
    await updateRefs(inRepository(repo), "hedgerow: fetch", [{ name: trackingRef(remote, target), to: null }]);
    return null;
  });
}

/** A remote's URL may be a path relative to the main checkout. */
export async function forRemote(repo: Repo): Promise<Repo> {
  return inWorktree(repo, (await findRepository(repo)).repository);
}
