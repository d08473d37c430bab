import path from "node:path";
import type { WantedClaim } from "../claims/claim.ts";
import { nearbyClaims } from "../claims/claim-table.ts";
import { claimantOf } from "../claims/claimant.ts";
import { findConflict } from "../claims/conflict.ts";
import { applyPlan, decideEdit } from "../claims/edit.ts";
import { addCodexFolder } from "../clients/codex-folder.ts";
import { settleLog } from "../clients/undo-log.ts";
import { HEADS, resolveCommit, updateRefs } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { readStatus } from "../git/status.ts";
import { gitDirsOnBranch, settleWorktree } from "../git/worktrees.ts";
import { entriesOf, entryAt, move, remove } from "../host/files.ts";
import { linksToSession, observePresence } from "../ownership/presence.ts";
import { unregisterWorktree } from "../ownership/registration.ts";
import { inRepository, inWorktree, type Repo, transfersFolder } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { deleteSession } from "../ownership/session-table.ts";
import { endIntent, type Intent } from "../store/intents.ts";
import type { Transaction } from "../store/store.ts";
import type { CreatePlan } from "./create-plan.ts";
import { transition } from "./lifecycle.ts";
import { keptAdminDir } from "./trash-entry.ts";

export type CreateIntent = Intent<
  Pick<CreatePlan, "makes" | "head"> & { spare?: string; want: WantedClaim[]; imported: boolean }
>;

export async function activate(
  tx: Transaction,
  session: Session,
  intent: Intent,
  port = session.port,
): Promise<Session> {
  await endIntent(tx, intent, "session.created", {
    branch: session.branch,
    worktree: session.worktree,
    base_revision: session.base_revision,
  });
  return transition(tx, session, "activate", { port });
}

/** Removes what the create made, and nothing else. It can be repeated from any point. */
export async function undoCreate(repo: Repo, session: Session, intent: CreateIntent, reason: string): Promise<void> {
  const { commonDir } = repo.here;
  const { makes, head, spare } = intent.plan;
  if (makes.worktree) {
    // Moved first, because a half-deleted folder could no longer be told from a stranger's.
    const doomed = path.join(path.dirname(session.worktree), `.hedgerow-undone-${session.session_id}`);
    if (linksToSession(session.worktree, commonDir, session)) move(session.worktree, doomed);
    await unregisterWorktree(repo, session, keptAdminDir(commonDir, session));
    for (const folder of [doomed, keptAdminDir(commonDir, session), ...(spare ? [spare] : [])]) remove(folder);
  }
  const name = HEADS + session.branch;
  const isUnused = async (): Promise<boolean> =>
    (await resolveCommit(inRepository(repo), name)) === head &&
    (await gitDirsOnBranch(inRepository(repo), commonDir, session.branch)).length === 0;
  if (makes.branch && (await isUnused()))
    await updateRefs(inRepository(repo), "hedgerow: undo create", [{ name, from: head, to: null }]);
  await repo.store.write(async (tx) => {
    await endIntent(tx, intent, "create.undone", { branch: session.branch, reason });
    await deleteSession(tx, session.session_id);
  });
}

/** Undoes an interrupted create, unless someone has found the worktree and worked in it since. */
export async function resumeCreate(repo: Repo, session: Session, intent: CreateIntent): Promise<void> {
  const { makes, head, imported } = intent.plan;
  // An import's changed files are its own doing, and the bundle still has them.
  if (imported) settleLog(path.join(transfersFolder(repo.here.commonDir), session.session_id), { evenIfDone: true });
  const used = makes.worktree && !imported && (await completeIfUsed(repo, session, head));
  if (!used) return undoCreate(repo, session, intent, "INTERRUPTED");
  addCodexFolder(session.repository, session.worktree);
  const claimant = await claimantOf(repo, session);
  await repo.store.write(async (tx) => {
    // The work in it has to be kept, even when one of its claims has gone to someone else since.
    const free = (await findConflict(nearbyClaims(tx), claimant, intent.plan.want)) === undefined;
    const plan = await decideEdit(tx, claimant, { want: free ? intent.plan.want : [] });
    await activate(tx, (await applyPlan(repo, tx, claimant, plan)).session, intent);
  });
}

async function completeIfUsed(repo: Repo, session: Session, head: string): Promise<boolean> {
  const { commonDir } = repo.here;
  if (!observePresence(commonDir, session).folder || entriesOf(session.worktree).length < 2) return false;
  const scope = inWorktree(repo, session.worktree);
  // A spare may have been killed between its rename and its new link.
  settleWorktree(adminDirOfSession(commonDir, session), session.worktree);
  const index = path.join(adminDirOfSession(commonDir, session), "index");
  const checkedOut = entryAt(index) !== undefined;
  // Kept apart, so that a kill here does not make the checkout look finished.
  const env = { GIT_INDEX_FILE: checkedOut ? index : `${index}-unfinished` };
  if (!checkedOut) {
    remove(`${env.GIT_INDEX_FILE}.lock`);
    await git(scope, ["read-tree", "HEAD"], { env });
  }
  const status = await readStatus(scope, { ignored: true, lenient: true, env });
  // In a checkout that was cut short, a tracked file that differs is missing or half written.
  const worked =
    status.head !== head ||
    status.ignored.length > 0 ||
    status.changes.some(({ untracked }) => checkedOut || untracked);
  if (!worked) return false;
  if (!checkedOut) {
    await git(scope, ["checkout-index", "--all", "--quiet"], { env, userCode: true, expect: [0, 1, 128] });
    move(env.GIT_INDEX_FILE, index);
  }
  return true;
}
