import path from "node:path";
import { uninterruptible } from "../contract/context.ts";
import { newId } from "../contract/ids.ts";
import { excerpt } from "../contract/limits.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { refLockFiles, worktreeLockFiles } from "../git/lock-files.ts";
import { operationInProgress } from "../git/operation.ts";
import { sortedPaths } from "../git/records.ts";
import { HEADS, isAncestor, type Ref, resolveCommit, updateRefs } from "../git/refs.ts";
import { diffTrees } from "../git/trees.ts";
import { branchOfGitDir, gitDirsOnBranch, linkedGitDir, registeredWorktree } from "../git/worktrees.ts";
import { underIntent } from "../ownership/intent.ts";
import type { Layout } from "../ownership/layout.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import { findObstacles, switchCheckout, undoIndexSwitch, undoSwitch } from "./checkout.ts";
import { queueName } from "./queue-locks.ts";
import { type Landed, moveEntry } from "./queue-table.ts";

export interface Checkout {
  worktree: string;
  gitDir: string;
}

export interface Move {
  target: string;
  from: Ref;
  to: string;
  checkouts: Checkout[];
  /** What each entry is told once the target has moved. */
  landed: [entryId: string, Landed][];
}

export type LandIntent = Intent<Move>;

function targetDirty(worktree: string, problem: string, paths: string[] = []): Refusal {
  return new Refusal("TARGET_DIRTY", `The target is checked out in ${worktree}, where ${problem}`, {
    details: { target_worktree: worktree, ...excerpt("paths", paths) },
  });
}

/** The worktrees that have the target checked out, once each is seen to have nothing in the way. */
export async function clearCheckouts(
  repo: Repo,
  { repository }: Layout,
  target: string,
  from: string,
  to: string,
): Promise<Checkout[]> {
  const { commonDir } = repo.here;
  const checkouts: Checkout[] = [];
  for (const gitDir of await gitDirsOnBranch(repo, commonDir, target)) {
    const worktree = gitDir === commonDir ? repository : registeredWorktree(gitDir);
    if (!worktree || worktree === commonDir || (gitDir !== commonDir && linkedGitDir(worktree) !== gitDir)) continue;
    const scope = inWorktree(repo, worktree);
    const operation = await operationInProgress(scope, gitDir);
    if (operation) throw targetDirty(worktree, `git ${operation} is under way`);
    const { changed, unseen } = await findObstacles(scope, await diffTrees(scope, from, to));
    const paths = sortedPaths([...changed.map((change) => change.path), ...unseen]);
    if (paths.length > 0) throw targetDirty(worktree, `${some(paths)} would be overwritten. Commit or move it`, paths);
    checkouts.push({ worktree, gitDir });
  }
  return checkouts;
}

/**
 * Updates the checkouts and then swaps the ref, in Git's own order: the other way round, a commit made
 * in between would silently revert the landing. Returns false when someone else moved the target first.
 */
export async function moveTarget(leader: Repo, session: Session, move: Move): Promise<boolean> {
  const { commonDir } = leader.here;
  const name = HEADS + move.target;
  const locks = [
    ...refLockFiles(commonDir, [name]),
    ...move.checkouts.flatMap(({ gitDir }) => worktreeLockFiles(gitDir)),
  ];
  const intent: LandIntent = {
    intent_id: newId(leader),
    session_id: session.session_id,
    owner: queueName(move.target),
    kind: "land",
    plan: move,
    lock_files: locks.map((file) => path.relative(commonDir, file)),
  };
  const repo = uninterruptible(underIntent(leader, intent));
  const expected = move.from.name === name ? move.from.sha : null;
  const hasMoved = async (): Promise<boolean> => ((await resolveCommit(inRepository(repo), name)) ?? null) !== expected;
  if (await hasMoved()) return false;

  await repo.store.write((tx) => beginIntent(tx, intent));
  let failure: Refusal | undefined;
  try {
    for (const { worktree } of move.checkouts) {
      await switchCheckout(inWorktree(repo, worktree), move.from.sha, move.to).catch((error) => {
        throw targetDirty(worktree, `Git could not update it: ${asRefusal(error).message}`);
      });
    }
    await updateRefs(inRepository(repo), "hedgerow: land", [{ name, from: expected, to: move.to }]);
  } catch (error) {
    failure = asRefusal(error);
  }
  if (await concludeMove(repo, intent)) return true;
  if (failure && !(await hasMoved())) throw failure;
  return false;
}

/** Goes by where the target is now: the entries have landed, or the checkouts are put back and they wait again. */
export async function concludeMove(repo: Repo, intent: LandIntent): Promise<boolean> {
  const { target, from, to, checkouts, landed } = intent.plan;
  const tip = await resolveCommit(inRepository(repo), HEADS + target);
  const moved =
    tip === to ||
    (tip !== undefined &&
      (await resolveCommit(inRepository(repo), to)) !== undefined &&
      (await isAncestor(inRepository(repo), to, tip)));
  for (const { worktree, gitDir } of moved ? [] : checkouts) {
    if ((await branchOfGitDir(repo, gitDir)) !== target) continue;
    // Only where the new tip still has the old content: a commit made meanwhile may have taken the rest in.
    const scope = inWorktree(repo, worktree);
    const theirs = new Set((await diffTrees(scope, from.sha, tip ?? from.sha)).map((change) => change.path));
    const changes = (await diffTrees(scope, from.sha, to)).filter((change) => !theirs.has(change.path));
    await undoSwitch(scope, changes);
    await undoIndexSwitch(scope, changes);
  }
  await repo.store.write(async (tx) => {
    for (const [entry_id, outcome] of moved ? landed : []) await moveEntry(tx, { entry_id }, "landed", outcome);
    await endIntent(tx, intent, moved ? "target.moved" : "land.undone", { target, commit_sha: tip });
  });
  return moved;
}
