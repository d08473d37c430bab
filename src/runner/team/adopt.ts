import { leaseOf, putLease } from "../../claims/lease-table.ts";
import { markConfined } from "../../ownership/confinement.ts";
import { adminDirOfSession, type Session } from "../../ownership/session.ts";
import { describeFailure, failAttempt } from "../../tasks/failure.ts";
import { INTERRUPTED } from "../../tasks/lease.ts";
import { fetchSharedWork } from "../../tasks/shared-work.ts";
import { claimScope, createFor } from "../../tasks/task-session.ts";
import { knownAttempt, type TaskRecord } from "../../tasks/task-table.ts";
import { observeWorkIfAble } from "../../tasks/work.ts";
import type { Run } from "../run-state.ts";

/**
 * Gives work that another host accepted a session here, to land from. Should that host land it too, it is the same
 * commit, and lands once. Undefined when the commit never left that host, and the task has gone back to be done again.
 */
export async function adoptAccepted(
  { repo, records, config, branch }: Run,
  record: TaskRecord,
): Promise<Session | undefined> {
  const attempt = await knownAttempt(repo.store, record);
  const commit = await fetchSharedWork(repo, record);
  if (commit === undefined || commit !== attempt.audit?.commit) {
    const failure = await describeFailure(repo, records, attempt, await observeWorkIfAble(repo, attempt), INTERRUPTED);
    await repo.store.write((tx) => failAttempt(repo, tx, attempt, "fail-landing", failure));
    return undefined;
  }
  const lease = await leaseOf(repo.store, attempt.session_id);
  const session = await createFor(repo, attempt.plan, branch, commit);
  if (attempt.launch?.sandboxed)
    markConfined(adminDirOfSession(repo.here.commonDir, session), config.sandbox?.network ?? "inherited");
  await repo.store.write(async (tx) => {
    await claimScope(repo, tx, session, attempt.plan, config);
    if (lease) await putLease(tx, { ...lease, session_id: session.session_id });
  });
  return session;
}
