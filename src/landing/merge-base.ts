import { Refusal } from "../contract/refusal.ts";
import { scratchCommit } from "../git/merge.ts";
import { isAncestor, resolveCommit } from "../git/refs.ts";
import { gitText } from "../git/run.ts";
import { lastLanding } from "./queue-table.ts";
import type { Merger } from "./shared-merge.ts";

/** Without a common commit, a merge would bring back every file that either side deleted. */
export async function requireMergeBase({ repo, session, code }: Merger, head: string, target: string): Promise<string> {
  const base = await gitText(repo, ["merge-base", head, target], { expect: [0, 1] });
  if (base) return base;
  throw new Refusal(
    code,
    `${session.branch} and ${session.target} have no commit in common. If the clone is shallow, run \`git fetch --unshallow\` first`,
    { details: { paths: [], total: 0, truncated: false } },
  );
}

/**
 * The target as a merge with `head` must see it. A squash leaves no ancestry, so a branch that went on after its own
 * would conflict with it, or have its later reverts undone. A stand-in commit supplies the missing parent.
 */
export async function withSquashKnown({ repo, session }: Merger, head: string, target: string): Promise<string> {
  const last = await lastLanding(repo.store, session.session_id);
  if (last?.method !== "squash") return target;
  const [squashed, squash] = await Promise.all(
    [last.commit_sha, last.outcome.merge_sha].map((sha) => resolveCommit(repo, sha)),
  );
  if (!squashed || !squash) return target;
  const applies =
    (await isAncestor(repo, squashed, head)) &&
    (await isAncestor(repo, squash, target)) &&
    !(await isAncestor(repo, squash, head));
  return applies ? scratchCommit(repo, `${target}^{tree}`, [target, squashed]) : target;
}
