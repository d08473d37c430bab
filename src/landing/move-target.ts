import path from "node:path";
import { uninterruptible } from "../contract/context.ts";
import { newId } from "../contract/ids.ts";
import { asRefusal, type Refusal } from "../contract/refusal.ts";
import { readIndex } from "../git/index-file.ts";
import { refLockFiles, worktreeLockFiles } from "../git/lock-files.ts";
import { HEADS, isAncestor, type Ref, resolveCommit, updateRefs } from "../git/refs.ts";
import { diffTrees } from "../git/trees.ts";
import { underIntent } from "../ownership/intent.ts";
import { findRepository } from "../ownership/layout.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import { switchCheckout } from "./checkout.ts";
import { stagedAs, undoIndexSwitch, undoSwitch } from "./checkout-undo.ts";
import { queueName } from "./queue-locks.ts";
import { type Landed, moveEntry, openEntries } from "./queue-table.ts";
import { type Checkout, checkoutsOf, isInPlace, targetDirty } from "./target-checkouts.ts";

export interface Move {
  /** The branch that moves. */
  target: string;
  from: Ref;
  to: string;
  /** What each entry is told once the target has moved. */
  landed: [entryId: string, Landed][];
}

/** `gitDirs` are those of the checkouts, relative to the common one, since the repository may move before it is resumed. */
export type LandIntent = Intent<Move & { gitDirs: string[] }>;

/** Null for a target that only a remote has so far. */
function expectedTip({ from }: Move): string | null {
  return from.name.startsWith(HEADS) ? from.sha : null;
}

async function hasMoved(repo: Repo, move: Move): Promise<boolean> {
  return ((await resolveCommit(inRepository(repo), HEADS + move.target)) ?? null) !== expectedTip(move);
}

function swapRef(repo: Repo, move: Move): Promise<void> {
  return updateRefs(inRepository(repo), "hedgerow: land", [
    { name: HEADS + move.target, from: expectedTip(move), to: move.to },
  ]);
}

/**
 * Updates the checkouts and then swaps the ref, in Git's own order: the other way round, a commit made in between
 * would silently revert the landing. Returns false when the target moved or an entry was withdrawn first.
 */
export async function moveTarget(
  leader: Repo,
  session: Session,
  move: Move,
  checkouts: readonly Checkout[],
): Promise<boolean> {
  const { commonDir } = leader.here;
  const relative = (file: string): string => path.relative(commonDir, file);
  const locks = [
    ...refLockFiles(commonDir, [HEADS + move.target, HEADS + session.target]),
    ...checkouts.flatMap(({ gitDir }) => worktreeLockFiles(gitDir)),
  ];
  const intent: LandIntent = {
    intent_id: newId(leader),
    session_id: session.session_id,
    owner: queueName(session.target),
    kind: "land",
    plan: { ...move, gitDirs: checkouts.map(({ gitDir }) => relative(gitDir)) },
    lock_files: [...new Set(locks)].map(relative),
  };
  const repo = uninterruptible(underIntent(leader, intent));
  if (await hasMoved(repo, move)) return false;
  const begun = await repo.store.write(async (tx) => {
    const open = new Set((await openEntries(tx)).map(({ entry_id }) => entry_id));
    const wanted = move.landed.every(([entryId]) => open.has(entryId));
    if (wanted) await beginIntent(tx, intent);
    return wanted;
  });
  if (!begun) return false;

  let failure: Refusal | undefined;
  try {
    for (const { worktree } of checkouts) {
      await switchCheckout(inWorktree(repo, worktree), move.from.sha, move.to).catch((error) => {
        throw targetDirty(worktree, `Git could not update it: ${asRefusal(error).message}`);
      });
    }
    await swapRef(repo, move);
  } catch (error) {
    failure = asRefusal(error);
  }
  if (await concludeMove(repo, intent, checkouts)) return true;
  if (failure && !(await hasMoved(repo, move))) throw failure;
  return false;
}

/** Finishes a move whose checkouts were all updated, since their owner may have built on that by now, and takes back any other. */
export async function resumeMove(repo: Repo, intent: LandIntent): Promise<void> {
  const { plan } = intent;
  const checkouts = (await checkoutsOf(repo, (await findRepository(repo)).repository, plan.target)).filter(
    (checkout) =>
      isInPlace(repo, checkout) && plan.gitDirs.includes(path.relative(repo.here.commonDir, checkout.gitDir)),
  );
  if (checkouts.length > 0 && !(await hasMoved(repo, plan))) {
    const changes = await diffTrees(inRepository(repo), plan.from.sha, plan.to);
    const indexes = await Promise.all(checkouts.map(({ worktree }) => readIndex(inWorktree(repo, worktree))));
    const isSwitched = indexes.every(
      (index) => stagedAs("before", index, changes).length === 0 && stagedAs("after", index, changes).length > 0,
    );
    // If the swap is refused, the move is taken back below.
    if (isSwitched) await swapRef(repo, plan).catch(() => {});
  }
  await concludeMove(repo, intent, checkouts);
}

/** Goes by where the target is now: the entries have landed, or the checkouts are put back and they wait again. */
async function concludeMove(repo: Repo, intent: LandIntent, checkouts: readonly Checkout[]): Promise<boolean> {
  const { target, from, to, landed } = intent.plan;
  const tip = await resolveCommit(inRepository(repo), HEADS + target);
  const moved =
    tip === to ||
    (tip !== undefined &&
      (await resolveCommit(inRepository(repo), to)) !== undefined &&
      (await isAncestor(inRepository(repo), to, tip)));
  for (const { worktree } of moved ? [] : checkouts) {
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
