import { commitChanges } from "../changes/commit.ts";
import { acquirePaths } from "../claims/authorize.ts";
import { asClaimant } from "../claims/claimant.ts";
import { withinBounds } from "../claims/fence.ts";
import { expiryFrom, type Lease, leaseOf, putLease } from "../claims/lease-table.ts";
import { asRefusal } from "../contract/refusal.ts";
import { shortLine } from "../contract/wording.ts";
import { locate } from "../git/locate.ts";
import { clearAbandoned, worktreeLockFiles } from "../git/lock-files.ts";
import { markedOperation } from "../git/operation.ts";
import { HEADS } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { readStatus } from "../git/status.ts";
import { resumeIfInterrupted } from "../ownership/locks.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession } from "../ownership/select.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { listIntents } from "../store/intents.ts";
import type { Attempt } from "../tasks/attempt.ts";
import { runnerOf } from "../tasks/lease.ts";
import { restorePaths } from "../tasks/restore-paths.ts";
import { byAuthor } from "../tasks/setup-output.ts";
import { taskRecord } from "../tasks/task-table.ts";
import { observeWork } from "../tasks/work.ts";
import type { Ground } from "./run-state.ts";

/** Finishes what a worker was killed in the middle of: its Hedgerow commands, its sandbox, its Git. */
export async function settleWorktree(repo: Repo, session: Session): Promise<void> {
  const { commonDir } = repo.here;
  for (const { owner, session_id } of await listIntents(repo.store))
    if (session_id === session.session_id) await resumeIfInterrupted(repo, owner);
  const adminDir = adminDirOfSession(commonDir, session);
  const files = [...worktreeLockFiles(adminDir), `${commonDir}/${HEADS}${session.branch}.lock`];
  await clearAbandoned(files, [session.worktree, adminDir]);
}

/** Commits what an ended worker left in scope. Returns why it could not, for the audit to pass on. */
export async function commitLeftovers(run: Ground, attempt: Attempt, session: Session): Promise<string | null> {
  try {
    const lease = await leaseOf(run.repo.store, session.session_id);
    if (!lease) return null;
    await commitInScope(run, attempt, session, lease);
    if (await uncommitStrays(run.repo, attempt, lease)) await commitInScope(run, attempt, session, lease);
    return null;
  } catch (error) {
    run.repo.signal.throwIfAborted();
    const { message, details } = asRefusal(error);
    return [message, details.output].filter(Boolean).join("\n");
  }
}

/**
 * Undoes the commits of a retry whose history holds a stray, and leaves every file as it is. A commit that put the
 * stray back would need the path's claim, and so would the landing, and a neighbour may hold that.
 */
async function uncommitStrays(repo: Repo, attempt: Attempt, { bounds, strays }: Lease): Promise<boolean> {
  if (strays.length === 0) return false;
  const { session, branch, operation, forkPoint, touched, committed } = await observeWork(repo, attempt);
  const isWithin = withinBounds(bounds, session.folding);
  if (operation || branch !== attempt.branch || touched.every(isWithin)) return false;
  const scope = enterWorktree(repo, session);
  await git(scope, ["reset", "--quiet", "--soft", forkPoint], { userCode: true });
  const staged = committed.filter((path) => !isWithin(path));
  if (staged.length > 0) await restorePaths(scope, staged, ["--staged"]);
  return true;
}

async function commitInScope(
  { repo, config }: Ground,
  attempt: Attempt,
  session: Session,
  lease: Lease,
): Promise<void> {
  const scope = enterWorktree(repo, session);
  const [{ changes }, here] = await Promise.all([readStatus(scope, { committable: true }), locate(scope)]);
  const isWithin = withinBounds(lease.bounds, session.folding);
  const resources = (await byAuthor(repo, attempt.task, session, changes)).worker
    .filter(({ path, conflicted }) => isWithin(path) || conflicted)
    .map(({ path }) => path);
  if (resources.length === 0 && markedOperation(here.gitDir) !== "merge") return;

  const inWorktree = { ...scope, here };
  const claimant = asClaimant(inWorktree, session, config);
  await repo.store.write(async (tx) => {
    const { state, attempt: current } = await taskRecord(tx, attempt.task);
    // A report has released the lease, and the runner takes it up again for this one commit.
    if (state === "reported" && current === attempt.attempt)
      await putLease(tx, {
        ...lease,
        state: "held",
        runner: runnerOf(repo),
        expires_at: expiryFrom(tx.now, lease.seconds),
      });
    await acquirePaths(repo, tx, await reloadSession(tx, claimant), resources, "exclusive-write");
  });
  const message = `${shortLine(attempt.plan.title)}\n\nHedgerow-Task: ${attempt.task}\n`;
  await commitChanges(inWorktree, claimant, message, { resources, partial: true });
}
