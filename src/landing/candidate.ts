import { excerpt } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { conflictedPaths } from "../git/merge.ts";
import { isAncestor, resolveCommit } from "../git/refs.ts";
import { treeOf } from "../git/trees.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { syncAction } from "./actions.ts";
import { type Authored, makeCommit, ownCommits } from "./commits.ts";
import { requireMergeBase, withSquashKnown } from "./merge-base.ts";
import { lastLanding, type QueueEntry } from "./queue-table.ts";
import { type Merger, mergeByRules } from "./shared-merge.ts";

/** The commit that has `entry` on top of `onto`, made in memory. It is `onto` itself when the entry adds nothing. */
export async function stack(merger: Merger, entry: QueueEntry, onto: string): Promise<string> {
  const { repo, session } = merger;
  const { commit_sha: commit, branch, target } = entry;
  const base = await requireMergeBase(merger, commit, onto);
  if (base === commit || (await earlierLanding(repo, session, commit, onto))) return onto;
  if (entry.method !== "squash" && base === onto) return commit;

  const known = await withSquashKnown(merger, commit, onto);
  const merge = await mergeByRules(merger, known, commit, "ours");
  if (!merge.clean) {
    const paths = conflictedPaths(merge.conflicts);
    throw new Refusal("LAND_CONFLICT", `${branch} conflicts with ${target} in ${some(paths)}`, {
      details: excerpt("paths", paths),
      next: [syncAction(session, "Bring the conflict into the worktree, resolve it and land again", "--resolve")],
    });
  }
  if (entry.method !== "squash")
    return makeCommit(merger, merge.tree, [onto, commit], {
      message: entry.message ?? `Merge branch '${branch}' into ${target}`,
    });
  return merge.tree === (await treeOf(repo, onto))
    ? onto
    : makeCommit(merger, merge.tree, [onto], await squashed(merger, entry, known));
}

/** The first commit's author and message, with the later ones' messages below. */
async function squashed(merger: Merger, entry: QueueEntry, onto: string): Promise<Authored> {
  const [first, ...rest] = await ownCommits(merger, entry.commit_sha, onto);
  const combined = [first?.message ?? entry.branch, ...rest.map(({ message }) => `* ${message}`)]
    .map((text) => text.trimEnd())
    .join("\n\n");
  return { message: entry.message ?? combined, author: first?.author };
}

/** The session's last landing, if `tip` holds it and it was of `commit`. A killed `land` never heard of it, and a squash leaves no ancestry to tell by. */
export async function earlierLanding(
  repo: Repo,
  session: Session,
  commit: string | undefined,
  tip: string,
): ReturnType<typeof lastLanding> {
  const last = await lastLanding(repo.store, session.session_id);
  if (!last || (commit ?? last.commit_sha) !== last.commit_sha) return undefined;
  const landed = await resolveCommit(inRepository(repo), last.outcome.merge_sha);
  return landed && (await isAncestor(inRepository(repo), landed, tip)) ? last : undefined;
}
