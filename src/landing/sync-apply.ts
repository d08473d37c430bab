import fs from "node:fs";
import path from "node:path";
import { stage } from "../changes/staging.ts";
import { uninterruptible } from "../contract/context.ts";
import { setIndexEntries, withScratchIndex } from "../git/index-file.ts";
import { type ConflictStage, scratchCommit } from "../git/merge.ts";
import { deleteRefsUnder, HEADS, resolveCommit, updateRefs } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { diffTrees, indexLines } from "../git/trees.ts";
import { entryAt } from "../host/files.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import { switchCheckout, undoIndexSwitch, undoSwitch } from "./checkout.ts";
import type { Merger } from "./shared-merge.ts";
import { type BranchPlan, type CheckoutPlan, mergeMessage } from "./sync-plan.ts";

export type SyncIntent = Intent<
  Pick<CheckoutPlan, "files" | "index"> & { head: string; target: string; commit: string | null }
>;

function pinOf({ session_id }: Session): string {
  return `refs/hedgerow/sync/${session_id}`;
}

/** Files first, then the index, and last the one step that makes it count: the branch, or MERGE_HEAD for a merge left open. */
export async function applySync(
  merger: Merger,
  head: string,
  target: string,
  branch: BranchPlan,
  checkout: CheckoutPlan,
): Promise<void> {
  const { session } = merger;
  const { files, index, carried } = checkout;
  const intent: SyncIntent = newIntent(
    merger.repo,
    session,
    "sync",
    { head, target, commit: branch.commit ?? null, files, index },
    [pinOf(session)],
  );
  const repo = uninterruptible(underIntent(merger.repo, intent));
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  await repo.store.write((tx) => beginIntent(tx, intent));
  try {
    if (carried.length === 0) {
      await switchCheckout(repo, files.from, files.to);
    } else {
      // For a moment, these trees are the only whole copy of the uncommitted work.
      const parents = await Promise.all(
        [index.from, index.to, files.to].map((tree) => scratchCommit(repo, `${tree}^{tree}`, [])),
      );
      await updateRefs(repo, "hedgerow: sync", [
        { name: pinOf(session), to: await scratchCommit(repo, files.from, [...new Set(parents)]) },
      ]);
      await withScratchIndex(path.join(adminDir, "index"), async (gitEnv) => {
        await stage(
          { ...repo, gitEnv },
          carried.filter(({ unstaged, untracked }) => unstaged || untracked),
        );
        await switchCheckout({ ...repo, gitEnv }, files.from, files.to);
      });
      await setIndexEntries(repo, indexLines(await diffTrees(repo, index.from, index.to), "after"));
      await git(repo, ["update-index", "-q", "--refresh"], { userCode: true, expect: "any" });
      if (entryAt(path.join(adminDir, "info", "sparse-checkout")))
        await git(repo, ["sparse-checkout", "reapply"], { userCode: true, expect: "any" });
    }
    if (branch.commit)
      await updateRefs(repo, "hedgerow: sync", [{ name: HEADS + session.branch, from: head, to: branch.commit }]);
    else openMerge(merger, adminDir, target);
    const ownStages = checkout.stages.filter((entry) => !branch.conflicts.includes(entry.path));
    await showConflicts(repo, session, [...branch.stages, ...ownStages]);
  } finally {
    await concludeSync(repo, session, intent);
  }
}

/** Leaves what `git merge` leaves after a conflict, so that any commit concludes it. */
function openMerge(merger: Merger, adminDir: string, target: string): void {
  fs.writeFileSync(path.join(adminDir, "MERGE_MSG"), `${mergeMessage(merger)}\n`);
  fs.writeFileSync(path.join(adminDir, "MERGE_HEAD"), `${target}\n`);
}

/** Marks the paths as unmerged, so that no commit takes them unawares, and puts branch names on the markers in place of commit ids. */
async function showConflicts(
  repo: Repo,
  { worktree, branch, target }: Session,
  stages: readonly ConflictStage[],
): Promise<void> {
  const removals = stages.map((entry) => `0 ${entry.sha}\t${entry.path}`);
  await setIndexEntries(repo, [
    ...removals,
    ...stages.map((entry) => `${entry.mode} ${entry.sha} ${entry.stage}\t${entry.path}`),
  ]);
  const label = (_marker: string, sign: string): string =>
    `${sign} ${Buffer.from(sign.startsWith("<") ? branch : target).toString("latin1")}`;
  for (const file of new Set(stages.map((entry) => path.join(worktree, entry.path)))) {
    const text = entryAt(file)?.isFile() ? fs.readFileSync(file, "latin1") : "";
    const labelled = text.replace(/^(<{7,}|>{7,}) [0-9a-f]{40,64}/gm, label);
    if (labelled !== text) fs.writeFileSync(file, labelled, "latin1");
  }
}

/** Records a sync that reached its last step, and takes back any other. */
export async function concludeSync(repo: Repo, session: Session, intent: SyncIntent): Promise<void> {
  const { head, target, commit, files, index } = intent.plan;
  const { state, adminDir = "" } = observePresence(repo.here.commonDir, session);
  const tip = await resolveCommit(inRepository(repo), HEADS + session.branch);
  const counted = commit ? tip !== head : entryAt(path.join(adminDir, "MERGE_HEAD")) !== undefined;
  if (!counted && state === "healthy") {
    const scope = inWorktree(repo, session.worktree);
    await undoSwitch(scope, await diffTrees(scope, files.from, files.to));
    await undoIndexSwitch(scope, await diffTrees(scope, index.from, index.to));
  }
  if (files.from !== head) await deleteRefsUnder(inRepository(repo), pinOf(session));
  await repo.store.write(async (tx) => {
    if (commit && tip === commit) await updateSession(tx, session, { base_revision: target });
    await endIntent(tx, intent, counted ? "session.synced" : "sync.undone", { head: tip });
  });
}
