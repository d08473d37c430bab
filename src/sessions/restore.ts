import fs from "node:fs";
import * as v from "valibot";
import type { WantedClaim } from "../claims/claim.ts";
import { nearbyClaims } from "../claims/claim-table.ts";
import { type Claimant, claimantOf } from "../claims/claimant.ts";
import { findConflict } from "../claims/conflict.ts";
import { applyPlan } from "../claims/edit.ts";
import { Mode } from "../claims/modes.ts";
import { addCodexFolder } from "../clients/codex-folder.ts";
import { uninterruptible } from "../contract/context.ts";
import { warnings } from "../contract/fields.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { renameBranchOfOperation } from "../git/operation.ts";
import { HEADS, listRefs, resolveCommit, updateRefs } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { branchOfGitDir, gitDirsOnBranch } from "../git/worktrees.ts";
import { entryAt, move, remove, removeIfEmpty } from "../host/files.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { withSessionLock, withSharedLock } from "../ownership/locks.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session, SessionRecord, toRecord } from "../ownership/session.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import type { Transaction } from "../store/store.ts";
import { blockToGive, freeBlock } from "../workspace/ports.ts";
import { transition } from "./lifecycle.ts";
import { clearPinLocks } from "./pins.ts";
import { checkOutMissingFiles, relink } from "./relink.ts";
import { planRestore, type RestoreInput, type RestorePlan, requireFreeIdentity } from "./restore-plan.ts";
import { refill } from "./slim.ts";
import { keptAdminDir, keptWorktree, pinPrefix, slimList, trashFolder } from "./trash-entry.ts";
import { deleteTrashEntry, trashEntryOf, trashedOnBranch } from "./trash-table.ts";

export const Restored = v.object({
  ...SessionRecord.entries,
  claims_retaken: v.number(),
  claims_not_retaken: v.array(v.object({ resource: v.string(), mode: Mode, owner_session_id: v.string() })),
  idempotent: v.boolean(),
  warnings,
});
export type Restored = v.InferOutput<typeof Restored>;

export type RestoreIntent = Intent<RestorePlan>;

export function notInTrash(session: Session): Refusal {
  const why = session.state === "closed" ? "was purged from the trash" : "has not been retired";
  return new Refusal("NOT_IN_TRASH", `The session on ${session.branch} ${why}`, {
    details: { session_id: session.session_id },
    next: [{ id: "list-trash", why: "See what the trash holds", argv: ["trash", "list"] }],
  });
}

export function restoreSession(caller: Repo, selected: Session, input: RestoreInput): Promise<Restored> {
  return withSessionLock(caller, selected, async (locked, retired) => {
    if (retired.state === "active") return alreadyActive(locked, retired);
    const entry = await trashEntryOf(locked.store, retired.session_id);
    if (!entry) throw notInTrash(retired);
    const plan = await planRestore(locked, retired, entry, input);
    await requireFreeIdentity(locked.store, retired, plan);
    if (plan.source === "trash") await refill(locked, retired);

    const intent: RestoreIntent = newIntent(locked, { ...retired, ...plan.after }, "restore", plan);
    const session = await locked.store.write(async (tx) => {
      await requireFreeIdentity(tx, retired, plan);
      await beginIntent(tx, intent);
      return transition(tx, retired, "begin-restore", { ...plan.after, port: await blockToGive(tx, retired.port) });
    });
    return carryOutRestore(uninterruptible(underIntent(locked, intent)), session, intent);
  });
}

async function alreadyActive({ store }: Repo, session: Session): Promise<Restored> {
  const earlier = await trashedOnBranch(store, session.branch);
  const warnings = earlier.map((id) => `The trash holds an earlier session on ${session.branch}. Its id is ${id}`);
  return { ...toRecord(session), claims_retaken: 0, claims_not_retaken: [], idempotent: true, warnings };
}

/** Every step can be repeated, so an interrupted restore is simply run again. */
export async function carryOutRestore(repo: Repo, session: Session, intent: RestoreIntent): Promise<Restored> {
  const { plan } = intent;
  try {
    if (!isPlaced(repo, session, plan)) await placeBranchAndFiles(repo, session, plan);
  } catch (error) {
    await repo.store.write(async (tx) => {
      await transition(tx, session, "undo-restore", plan.before);
      await endIntent(tx, intent, "restore.undone", { reason: asRefusal(error).code });
    });
    throw error;
  }
  await reconnect(repo, session, plan);
  remove(slimList(session));
  removeIfEmpty(trashFolder(session));
  await clearPinLocks(repo, session);
  // The branch and the index hold these again. Commits that only a reflog knew stay pinned.
  await updateRefs(
    inRepository(repo),
    "hedgerow: restore",
    ["head", "index"].map((name) => ({ name: pinPrefix(session) + name, to: null })),
  ).catch(() => {});
  const [claimant, seenFree] = await Promise.all([claimantOf(repo, session), freeBlock(repo.store, session.port)]);
  return repo.store.write((tx) => reactivate(repo, tx, claimant, intent, seenFree));
}

/** From here on someone may be working in it, so the restore is never undone. */
function isPlaced({ here }: Repo, session: Session, { source }: RestorePlan): boolean {
  return source === "trash"
    ? !entryAt(keptWorktree(session))
    : entryAt(adminDirOfSession(here.commonDir, session)) !== undefined;
}

async function placeBranchAndFiles(repo: Repo, session: Session, { source, tip }: RestorePlan): Promise<void> {
  const name = HEADS + session.branch;
  if ((await resolveCommit(inRepository(repo), name)) !== tip)
    await updateRefs(inRepository(repo), "hedgerow: restore", [{ name, from: null, to: tip }]);
  if (source === "index") fs.mkdirSync(session.worktree, { recursive: true });
  if (source === "trash") move(keptWorktree(session), session.worktree);
}

async function reconnect(repo: Repo, session: Session, plan: RestorePlan): Promise<void> {
  const { commonDir } = repo.here;
  const [kept, adminDir] = [keptAdminDir(commonDir, session), adminDirOfSession(commonDir, session)];
  if (entryAt(kept)) await withSharedLock(repo, "registration", () => move(kept, adminDir));
  const [indexPin] = await listRefs(inRepository(repo), [`${pinPrefix(session)}index`]);
  await relink(repo, session, indexPin?.sha);

  const scope = inWorktree(repo, session.worktree);
  await pointHead(scope, session, plan);
  if (plan.source === "index") await checkOutMissingFiles(repo, session);
  addCodexFolder(session.repository, session.worktree);
  // Refilled files have new times, which every later `git status` would otherwise pay for.
  await git(scope, ["update-index", "-q", "--unmerged", "--refresh"], { userCode: true, expect: "any" });
}

/** HEAD and a stopped rebase name a branch, and that name may be someone else's by now. */
async function pointHead(scope: Repo, session: Session, { before, head }: RestorePlan): Promise<void> {
  const { commonDir } = scope.here;
  const adminDir = adminDirOfSession(commonDir, session);
  if (before.branch !== session.branch) renameBranchOfOperation(adminDir, before.branch, session.branch);
  const current = await branchOfGitDir(scope, adminDir);
  if (current === undefined || current === session.branch) return;
  if (current === before.branch) {
    await git(scope, ["symbolic-ref", "HEAD", HEADS + session.branch], { userCode: true });
    return;
  }
  if (head === null) return;
  const isShared = (await gitDirsOnBranch(scope, commonDir, current)).length > 1;
  if (isShared || (await resolveCommit(scope, "HEAD")) !== head)
    await git(scope, ["update-ref", "--no-deref", "HEAD", head], { userCode: true });
}

async function reactivate(
  repo: Repo,
  tx: Transaction,
  session: Claimant,
  intent: RestoreIntent,
  seenFree: number,
): Promise<Restored> {
  const contents = (await trashEntryOf(tx, session.session_id))?.contents;
  const nearby = nearbyClaims(tx);
  const add: WantedClaim[] = [];
  const claims_not_retaken: Restored["claims_not_retaken"] = [];
  for (const claim of contents?.claims ?? []) {
    const conflict = await findConflict(nearby, session, [claim]);
    if (conflict)
      claims_not_retaken.push({
        resource: claim.resource,
        mode: claim.mode,
        owner_session_id: conflict.held.session_id,
      });
    else add.push(claim);
  }
  const applied = await applyPlan(repo, tx, session, { add, change: [], release: [] });
  await deleteTrashEntry(tx, session.session_id);
  await endIntent(tx, intent, "session.restored", { branch: session.branch, worktree: session.worktree });
  const record = toRecord(
    await transition(tx, applied.session, "activate", {
      terminal_operation: null,
      port: await blockToGive(tx, seenFree, session.port),
    }),
  );

  const warnings =
    claims_not_retaken.length > 0
      ? [`Another session now holds ${some(claims_not_retaken.map(({ resource }) => resource))}`]
      : [];
  if (intent.plan.source === "index")
    warnings.push("The worktree's own files were gone, so only committed and staged content is back");
  return { ...record, claims_retaken: add.length, claims_not_retaken, idempotent: false, warnings };
}
