import fs from "node:fs";
import path from "node:path";
import { stage } from "../changes/staging.ts";
import { uninterruptible } from "../contract/context.ts";
import { INDEX, pathsBetween } from "../git/history.ts";
import { setIndexEntries, withScratchIndex } from "../git/index-file.ts";
import { type ConflictStage, scratchCommit } from "../git/merge.ts";
import { deleteRefsUnder, HEADS, isAncestor, resolveCommit, updateRefs } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { diffTrees, indexLines, type TreeChange } from "../git/trees.ts";
import { branchOfGitDir } from "../git/worktrees.ts";
import { entryAt, remove, replaceFile } from "../host/files.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import { switchCheckout } from "./checkout.ts";
import { undoIndexSwitch, undoSwitch } from "./checkout-undo.ts";
import type { Merger } from "./shared-merge.ts";
import { showConflicts } from "./sync-markers.ts";
import { type BranchPlan, type CheckoutPlan, mergeMessage } from "./sync-plan.ts";

export type SyncIntent = Intent<
  Pick<CheckoutPlan, "files" | "index"> & {
    head: string;
    target: string;
    commit: string | null;
    stages: ConflictStage[];
  }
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
  const stages = [...branch.stages, ...checkout.stages.filter((entry) => !branch.conflicts.includes(entry.path))];
  const intent: SyncIntent = newIntent(
    merger.repo,
    session,
    "sync",
    { head, target, commit: branch.commit ?? null, files, index, stages },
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
    await showConflicts(repo, session, stages);
  } finally {
    await concludeSync(repo, session, intent);
  }
}

/** Leaves what `git merge` leaves after a conflict, so that any commit concludes it. */
function openMerge(merger: Merger, adminDir: string, target: string): void {
  fs.writeFileSync(path.join(adminDir, "MERGE_MSG"), `${mergeMessage(merger)}\n`);
  replaceFile(path.join(adminDir, "MERGE_HEAD"), `${target}\n`);
}

/** A sync that was killed after it counted may not have marked its conflicts yet, and a commit would take their markers. */
export async function resumeSync(repo: Repo, session: Session, intent: SyncIntent): Promise<void> {
  const { head, commit, index, stages } = intent.plan;
  const { tip, counted, inPlace } = await observeSync(repo, session, intent);
  if (counted && inPlace && tip === (commit ?? head) && stages.length > 0) {
    const scope = inWorktree(repo, session.worktree);
    const restaged = new Set(await pathsBetween(scope, index.to, INDEX));
    await showConflicts(scope, session, stages, restaged);
  }
  await concludeSync(repo, session, intent);
}

/** Someone may have committed, or left the branch, since the sync stopped. */
async function observeSync(
  repo: Repo,
  session: Session,
  { plan }: SyncIntent,
): Promise<{ tip: string | undefined; counted: boolean; inPlace: boolean }> {
  const { state, adminDir = "" } = observePresence(repo.here.commonDir, session);
  const tip = await resolveCommit(inRepository(repo), HEADS + session.branch);
  const counted =
    tip === plan.commit ||
    (!plan.commit && entryAt(path.join(adminDir, "MERGE_HEAD")) !== undefined) ||
    (tip !== undefined && tip !== plan.head && (await isAncestor(inRepository(repo), plan.target, tip)));
  return { tip, counted, inPlace: state === "healthy" && (await branchOfGitDir(repo, adminDir)) === session.branch };
}

/** Records a sync that reached its last step, and takes back any other. */
async function concludeSync(repo: Repo, session: Session, intent: SyncIntent): Promise<void> {
  const { head, target, commit, files, index } = intent.plan;
  const { tip, counted, inPlace } = await observeSync(repo, session, intent);
  const carries = files.from !== head;
  if (!counted && inPlace) {
    const scope = inWorktree(repo, session.worktree);
    // What a commit has taken in since then stays. Uncommitted work that is missing from the disk always comes back.
    const committed = new Set(await pathsBetween(scope, head, tip ?? head));
    const uncommitted = new Set(await pathsBetween(scope, head, files.from));
    const isOurs = ({ path: name }: TreeChange): boolean => !committed.has(name);
    const isLost = ({ path: name }: TreeChange): boolean =>
      uncommitted.has(name) && !entryAt(path.join(session.worktree, name));
    await undoSwitch(
      scope,
      (await diffTrees(scope, files.from, files.to)).filter((change) => isOurs(change) || isLost(change)),
    );
    await undoIndexSwitch(scope, (await diffTrees(scope, index.from, index.to)).filter(isOurs));
    if (!commit) remove(path.join(adminDirOfSession(repo.here.commonDir, session), "MERGE_MSG"));
  }
  // Where the files could not be put back, the pin is all that holds them.
  if (carries && (counted || inPlace)) await deleteRefsUnder(inRepository(repo), pinOf(session));
  await repo.store.write(async (tx) => {
    if (commit && counted) await updateSession(tx, session, { base_revision: target });
    await endIntent(tx, intent, counted ? "session.synced" : "sync.undone", { head: tip });
  });
}
