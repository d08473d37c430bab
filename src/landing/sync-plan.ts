import path from "node:path";
import { stage } from "../changes/staging.ts";
import { sharedRuleOf } from "../claims/shared.ts";
import { pathsBetween } from "../git/history.ts";
import { withScratchIndex } from "../git/index-file.ts";
import { type ConflictStage, type Merge, scratchCommit } from "../git/merge.ts";
import { sortedPaths } from "../git/records.ts";
import { gitText } from "../git/run.ts";
import type { Change } from "../git/status.ts";
import { diffTrees, treeOf } from "../git/trees.ts";
import { makeCommit, ownCommits } from "./commits.ts";
import { requireMergeBase, withSquashKnown } from "./merge-base.ts";
import { findObstacles } from "./obstacles.ts";
import { type Merger, mergeByRules } from "./shared-merge.ts";

/** What becomes of the branch. With conflicts there is no commit, and `tree` holds their markers. */
export interface BranchPlan {
  method: "fast-forward" | "merge" | "rebase";
  commit: string | undefined;
  tree: string;
  conflicts: string[];
  stages: ConflictStage[];
}

export function mergeMessage({ session }: Merger): string {
  return `Merge branch '${session.target}' into ${session.branch}`;
}

function planned(
  method: BranchPlan["method"],
  commit: string | undefined,
  { tree, conflicts, stages }: Omit<Merge, "clean">,
): BranchPlan {
  return { method, commit, tree, conflicts, stages };
}

export async function planBranch(merger: Merger, head: string, target: string, rebase: boolean): Promise<BranchPlan> {
  if ((await requireMergeBase(merger, head, target)) === head) return fastForward(merger, target);
  const known = await withSquashKnown(merger, head, target);
  if (rebase) return replay(merger, head, target, known);
  const merge = await mergeByRules(merger, head, known, "theirs");
  return planned(
    "merge",
    merge.clean ? await makeCommit(merger, merge.tree, [head, target], { message: mergeMessage(merger) }) : undefined,
    merge,
  );
}

export async function fastForward({ repo }: Merger, commit: string): Promise<BranchPlan> {
  return planned("fast-forward", commit, { tree: await treeOf(repo, commit), conflicts: [], stages: [] });
}

/** Rebases in memory, so that a conflict in any commit leaves everything as it was. */
async function replay(merger: Merger, head: string, target: string, known: string): Promise<BranchPlan> {
  const { repo } = merger;
  let [tip, tree] = [target, await treeOf(repo, target)];
  for (const commit of await ownCommits(merger, head, known, ["--cherry-pick"])) {
    // Giving the new tip the commit's own parent makes that parent the base of the merge.
    const merge = await mergeByRules(
      merger,
      await scratchCommit(repo, tree, commit.parent ? [commit.parent] : []),
      commit.sha,
      "ours",
    );
    if (!merge.clean) return planned("rebase", undefined, merge);
    if (merge.tree !== tree) [tip, tree] = [await makeCommit(merger, merge.tree, [tip], commit), merge.tree];
  }
  // A rebase drops merge commits, and with them whatever was changed by hand in one.
  const hasMerges = await gitText(repo, ["rev-list", "--merges", "-1", head, `^${known}`, "--"]);
  const whole = hasMerges ? await mergeByRules(merger, head, known, "theirs") : undefined;
  const lost = (whole ? await pathsBetween(repo, whole.tree, tree) : []).filter(
    (name) =>
      !whole?.conflicts.includes(name) &&
      !sharedRuleOf(merger.layout.config.shared ?? {}, name, merger.session.folding),
  );
  return planned("rebase", lost.length === 0 ? tip : undefined, { tree, conflicts: lost, stages: [] });
}

/** The trees that the files and the index move between. They differ from the branch's only where uncommitted work is carried along. */
export interface CheckoutPlan {
  files: { from: string; to: string };
  index: { from: string; to: string };
  carried: Change[];
  conflicts: string[];
  stages: ConflictStage[];
  /** Ignored files and hidden edits that are in the way, which no merge can carry. */
  blockers: string[];
}

export async function planCheckout(
  merger: Merger,
  adminDir: string,
  head: string,
  tree: string,
): Promise<CheckoutPlan> {
  const { repo } = merger;
  const { changed, unseen } = await findObstacles(repo, await diffTrees(repo, head, tree));
  const plain = { from: head, to: tree };
  if (changed.length === 0 || unseen.length > 0)
    return { files: plain, index: plain, carried: [], conflicts: [], stages: [], blockers: unseen };

  const [staged, onDisk] = await withScratchIndex(path.join(adminDir, "index"), async (gitEnv) => {
    const scope = { ...repo, gitEnv };
    const before = await gitText(scope, ["write-tree"]);
    await stage(
      scope,
      changed.filter(({ unstaged, untracked }) => unstaged || untracked),
    );
    return [before, await gitText(scope, ["write-tree"])];
  });
  const incoming = await scratchCommit(repo, tree, [head]);
  const carry = async (from: string): Promise<Merge> =>
    mergeByRules(merger, await scratchCommit(repo, from, [head]), incoming, "theirs");
  const files = await carry(onDisk);
  const index = staged === onDisk ? files : changed.some((change) => change.staged) ? await carry(staged) : undefined;

  // A file that the target renamed takes the uncommitted edit to a path that has not been looked at yet.
  const { unseen: blockers } = await findObstacles(repo, await diffTrees(repo, onDisk, files.tree));
  return {
    files: { from: onDisk, to: files.tree },
    index: index ? { from: staged, to: index.tree } : plain,
    carried: changed,
    conflicts: sortedPaths([...files.conflicts, ...(index?.conflicts ?? [])]),
    stages: [...files.stages, ...(index?.stages ?? []).filter((entry) => !files.conflicts.includes(entry.path))],
    blockers,
  };
}
