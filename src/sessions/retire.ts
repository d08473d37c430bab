import fs from "node:fs";
import path from "node:path";
import type { Claim } from "../claims/claim.ts";
import { claimsOf, deleteClaimsOf } from "../claims/claim-table.ts";
import { serveWaiters } from "../claims/wait-queue.ts";
import { uninterruptible } from "../contract/context.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { readLooseHead } from "../git/locate.ts";
import { HEADS, resolveCommit, updateRefs } from "../git/refs.ts";
import { gitLines } from "../git/run.ts";
import { gitDirsOnBranch, holdAgainstPruning, releaseHold } from "../git/worktrees.ts";
import { entryAt, move, removeIfEmpty } from "../host/files.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { observePresence } from "../ownership/presence.ts";
import { unregisterWorktree } from "../ownership/registration.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { inspectAction, reloadSession } from "../ownership/select.ts";
import { adminDirOfSession, type Session, type TerminalOperation } from "../ownership/session.ts";
import { openSessionBy } from "../ownership/session-table.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import { transition } from "./lifecycle.ts";
import type { Observation } from "./observe.ts";
import { clearPinLocks, pinSession } from "./pins.ts";
import { keptAdminDir, keptPaths, keptWorktree, pinPrefix, type TrashContents, trashFolder } from "./trash-entry.ts";
import { insertTrashEntry } from "./trash-table.ts";

export type RetireIntent = Intent<{ operation: TerminalOperation; contents: Omit<TrashContents, "claims"> }>;

export interface Retired {
  session: Session;
  worktree_removed: boolean;
  branch_removed: boolean;
  released_claims: Claim[];
  kept: string[];
  warnings: string[];
}

/**
 * Moves a session into the trash. Until its worktree is renamed, any failure or kill leaves it active and untouched;
 * from then on, the rest is always finished. The caller holds the session's lock.
 */
export async function retire(locked: Repo, seen: Observation, operation: TerminalOperation): Promise<Retired> {
  const { session: observed, presence } = seen;
  const facts = seen.worktree instanceof Refusal ? undefined : seen.worktree;
  const head = facts
    ? facts.head
    : presence.adminDir && (await resolveCommit(inRepository(locked, presence.adminDir), "HEAD"));
  const contents = {
    tip: seen.tip ?? null,
    head: head || null,
    has_files: presence.folder !== undefined,
    ignored: facts?.ignored ?? [],
    disposable: seen.disposable,
  };
  const intent: RetireIntent = newIntent(locked, observed, "retire", { operation, contents });
  const repo = underIntent(locked, intent);
  const session = await repo.store.write(async (tx) => {
    await beginIntent(tx, intent);
    return transition(tx, await reloadSession(tx, observed), "begin-retire");
  });

  try {
    await pinSession(repo, seen, contents.head, facts?.changed.length === 0);
    await requireUnmoved(repo, seen, facts !== undefined && contents.head !== null ? contents.head : undefined);
    if (presence.adminDir) holdAgainstPruning(presence.adminDir);
    if (presence.folder) moveIntoTrash(session, presence.folder);
    else await unregisterWorktree(repo, session, keptAdminDir(repo.here.commonDir, session));
  } catch (error) {
    await undoRetire(repo, session, intent, asRefusal(error).code);
    throw error;
  }
  return finishRetire(uninterruptible(repo), session, intent);
}

/** Someone may have committed, switched branch or replaced the folder since the decision. */
async function requireUnmoved(
  repo: Repo,
  { session, presence, tip, worktree }: Observation,
  head: string | undefined,
): Promise<void> {
  const branch = worktree instanceof Refusal ? undefined : worktree?.branch;
  const headHolds = !head || (await isCheckedOut(repo, presence.adminDir, head, branch));
  const tipHolds =
    branch === session.branch || (await resolveCommit(inRepository(repo), HEADS + session.branch)) === tip;
  if (tipHolds && headHolds && observePresence(repo.here.commonDir, session).folder === presence.folder) return;
  throw new Refusal(
    "GIT_STATE_AMBIGUOUS",
    `The worktree or branch of ${session.branch} changed while it was being retired. Nothing was removed`,
    { next: [inspectAction(session)] },
  );
}

async function isCheckedOut(
  repo: Repo,
  adminDir: string | undefined,
  head: string,
  branch: string | undefined,
): Promise<boolean> {
  const loose = adminDir && readLooseHead(repo.here.commonDir, adminDir);
  if (loose) return loose.head === head && loose.branch === branch;
  const found = await gitLines(
    inRepository(repo, adminDir),
    ["rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD"],
    { config: { "core.warnAmbiguousRefs": "false" } },
  );
  return found.join() === [head, branch ? HEADS + branch : "HEAD"].join();
}

function moveIntoTrash(session: Session, folder: string): void {
  const trash = path.dirname(trashFolder(session));
  fs.mkdirSync(session.worktree_root, { recursive: true });
  // Private, since ignored files hold secrets; and ignored itself, should the root lie inside some repository.
  if (fs.mkdirSync(trash, { recursive: true, mode: 0o700 })) fs.writeFileSync(path.join(trash, ".gitignore"), "*\n");
  move(folder, keptWorktree(session));
}

/** The pins stay: they cost nothing, and some may be all that keeps a commit from an earlier stay in the trash. */
async function undoRetire(repo: Repo, session: Session, intent: RetireIntent, reason: string): Promise<void> {
  removeIfEmpty(trashFolder(session));
  releaseHold(adminDirOfSession(repo.here.commonDir, session));
  await repo.store.write(async (tx) => {
    await transition(tx, session, "undo-retire");
    await endIntent(tx, intent, "retire.undone", { reason });
  });
}

async function finishRetire(repo: Repo, closing: Session, intent: RetireIntent): Promise<Retired> {
  const { operation, contents } = intent.plan;
  await unregisterWorktree(repo, closing, keptAdminDir(repo.here.commonDir, closing));
  const whyKept = contents.tip ? await deleteBranch(repo, closing, contents.tip) : undefined;
  return repo.store.write(async (tx) => {
    const released_claims = await claimsOf(tx, closing.session_id);
    await deleteClaimsOf(tx, closing.session_id);
    await insertTrashEntry(tx, closing.session_id, {
      ...contents,
      claims: released_claims.map(({ resource, kind, mode }) => ({ resource, kind, mode })),
    });
    await endIntent(tx, intent, operation === "discard" ? "session.discarded" : "session.closed", {
      operation,
      head: contents.tip,
    });
    const claim_set_generation = closing.claim_set_generation + Math.sign(released_claims.length);
    const session = await transition(tx, closing, "finish-retire", {
      terminal_operation: operation,
      claim_count: 0,
      claim_set_generation,
    });
    await serveWaiters(repo, tx);
    return {
      session,
      worktree_removed: contents.has_files,
      branch_removed: contents.tip !== null && whyKept === undefined,
      released_claims,
      kept: keptPaths(contents),
      warnings: whyKept ? [`The branch ${closing.branch} was kept, because ${whyKept}`] : [],
    };
  });
}

/** Returns why the branch has to stay, if it does. */
async function deleteBranch(repo: Repo, session: Session, tip: string): Promise<string | undefined> {
  const scope = inRepository(repo);
  const name = HEADS + session.branch;
  const dependant = await openSessionBy(repo.store, "target", session.branch);
  if (dependant) return `it is the target of ${dependant.branch}`;
  if ((await gitDirsOnBranch(scope, repo.here.commonDir, session.branch)).length > 0)
    return "another worktree has it checked out";
  try {
    await updateRefs(scope, "hedgerow: retire", [{ name, from: tip, to: null }]);
    return undefined;
  } catch (error) {
    const now = await resolveCommit(scope, name);
    if (now === undefined) return undefined;
    return now === tip ? asRefusal(error).message : "it got a new commit meanwhile";
  }
}

export async function resumeRetire(repo: Repo, session: Session, intent: RetireIntent): Promise<void> {
  await clearPinLocks(repo, session);
  if (!(await isPastReturn(repo, session, intent))) return undoRetire(repo, session, intent, "INTERRUPTED");
  await finishRetire(repo, session, intent);
  repo.detach(repo.here.commonDir, ["trash", "slim", session.session_id]);
}

async function isPastReturn(repo: Repo, session: Session, { plan }: RetireIntent): Promise<boolean> {
  const { commonDir } = repo.here;
  const { has_files, tip } = plan.contents;
  if (entryAt(has_files ? keptWorktree(session) : keptAdminDir(commonDir, session))) return true;
  // With neither files nor an admin folder to move, only a deleted branch shows that the pins were all written.
  if (has_files || tip === null || entryAt(adminDirOfSession(commonDir, session))) return false;
  const resolve = (name: string): Promise<string | undefined> => resolveCommit(inRepository(repo), name);
  return (await resolve(HEADS + session.branch)) === undefined && (await resolve(`${pinPrefix(session)}head`)) === tip;
}
