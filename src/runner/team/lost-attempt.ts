import { sessionById } from "../../ownership/session-table.ts";
import { endLease, INTERRUPTED, unlessEndedMeanwhile } from "../../tasks/lease.ts";
import { allows } from "../../tasks/lifecycle.ts";
import { attemptOf, taskRecord } from "../../tasks/task-table.ts";
import type { Run } from "../run-state.ts";

/**
 * This host now has the task's offer, so another that launched a worker for it has lost its lease.
 * Its report cannot be audited from here either, since that needs its worktree.
 */
export async function endLostAttempt(run: Run, task: string): Promise<void> {
  const { repo } = run;
  const record = await taskRecord(repo.store, task);
  const attempt = await attemptOf(repo.store, record);
  if (!attempt?.launch || !(await sessionById(repo.store, attempt.session_id))?.elsewhere) return;
  const event = (["expire", "block"] as const).find((one) => allows(one, record.state));
  if (event) await endLease(repo, run, attempt, event, INTERRUPTED).catch(unlessEndedMeanwhile);
}
