import { commitChanges } from "../changes/commit.ts";
import { acquirePaths } from "../claims/authorize.ts";
import { asClaimant } from "../claims/claimant.ts";
import { withinBounds } from "../claims/fence.ts";
import { leaseOf, putLease } from "../claims/lease-table.ts";
import { asRefusal } from "../contract/refusal.ts";
import { shortLine } from "../contract/wording.ts";
import { locate } from "../git/locate.ts";
import { clearAbandoned, worktreeLockFiles } from "../git/lock-files.ts";
import { markedOperation } from "../git/operation.ts";
import { HEADS } from "../git/refs.ts";
import { readStatus } from "../git/status.ts";
import { identify } from "../host/identity.ts";
import { resumeIfInterrupted } from "../ownership/locks.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession } from "../ownership/select.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { listIntents } from "../store/intents.ts";
import type { Attempt } from "../tasks/attempt.ts";
import { taskRecord } from "../tasks/task-table.ts";
import { observeWork } from "../tasks/work.ts";
import type { Run } from "./run-state.ts";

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
export function commitLeftovers(run: Run, attempt: Attempt, session: Session): Promise<string | null> {
  return commitInScope(run, attempt, session).then(
    () => null,
    (error) => {
      run.repo.signal.throwIfAborted();
      const { message, details } = asRefusal(error);
      return [message, details.output].filter(Boolean).join("\n");
    },
  );
}

async function commitInScope({ repo, config }: Run, attempt: Attempt, session: Session): Promise<void> {
  const scope = enterWorktree(repo, session);
  const [{ changes }, here, lease] = await Promise.all([
    readStatus(scope, { committable: true }),
    locate(scope),
    leaseOf(repo.store, session.session_id),
  ]);
  if (!lease) return;
  const isWithin = withinBounds(lease.bounds, session.folding);
  // A stray that an earlier attempt committed is put back by another commit.
  const committed = new Set(lease.strays.length > 0 ? (await observeWork(repo, attempt)).committed : []);
  const resources = changes
    .filter(({ path, conflicted }) => isWithin(path) || committed.has(path) || conflicted)
    .map(({ path }) => path);
  if (resources.length === 0 && markedOperation(here.gitDir) !== "merge") return;

  const inWorktree = { ...scope, here };
  const claimant = asClaimant(inWorktree, session, config);
  await repo.store.write(async (tx) => {
    const { state, attempt: current } = await taskRecord(tx, attempt.task);
    // A report has released the lease, and the runner takes it up again for this one commit.
    if (state === "reported" && current === attempt.attempt)
      await putLease(tx, { ...lease, state: "held", runner: identify(process.pid) });
    await acquirePaths(repo, tx, await reloadSession(tx, claimant), resources, "exclusive-write");
  });
  const message = `${shortLine(attempt.plan.title)}\n\nHedgerow-Task: ${attempt.task}\n`;
  await commitChanges(inWorktree, claimant, message, { resources, partial: true });
}
