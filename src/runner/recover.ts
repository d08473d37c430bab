import type { Code } from "../contract/codes.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { shortLine } from "../contract/wording.ts";
import { handoverOf } from "../tasks/health/handover-table.ts";
import { takeOverAction } from "../tasks/health/rotation.ts";
import { takeOver } from "../tasks/health/takeover.ts";
import { plannedTask } from "../tasks/plan/plan.ts";
import { retryTask } from "../tasks/retry.ts";
import { releaseScope } from "../tasks/task-session.ts";
import { knownAttempt, type TaskRecord, taskRecord } from "../tasks/task-table.ts";
import { taskAction } from "../tasks/transition.ts";
import type { Run } from "./run-state.ts";

const WHY_NOT_AGAIN: Partial<Record<Code, string>> = {
  RETRY_BUDGET_SPENT: "No retries are left",
  NO_NEW_EVIDENCE: "It failed the same way twice",
};

/** Queues a failed task again, or throws why that is not the runner's to do. */
export async function recover(run: Run, record: TaskRecord): Promise<void> {
  const { repo, plan, records } = run;
  const { task } = record;
  const { failure } = await knownAttempt(repo.store, record);
  const handover = failure?.cause === "rotation" ? await handoverOf(repo.store, record) : undefined;
  const cause = shortLine(failure?.findings[0] ?? "", 300);
  if (failure?.recovery_owner === "owner")
    throw new Refusal("INVALID_TASK_STATE", cause, {
      next: [
        handover
          ? takeOverAction(handover.handover_id)
          : taskAction("retry", task, `Once that is settled, queue ${task} again`),
      ],
    });
  const planned = plannedTask(plan, task);
  const { retries } = planned.spec;
  try {
    if (handover) await takeOver(repo, run, handover.handover_id, { approved: false, retries: () => retries });
    else await retryTask(repo, records, record, { retries, planSha256: planned.sha256, changedWorkCounts: true });
  } catch (error) {
    const { code, message, details, next } = asRefusal(error);
    throw new Refusal(code, `${WHY_NOT_AGAIN[code] ?? message}. ${cause}`, { details, next });
  }
}

/** A task that this run will not try again must not hold up those that share its scope. One that waits for the owner keeps it. */
export async function giveUp({ repo }: Run, task: string, { code }: Refusal): Promise<void> {
  await repo.store.write(async (tx) => {
    const record = await taskRecord(tx, task);
    if (record.state === "queued" || code in WHY_NOT_AGAIN) await releaseScope(repo, tx, record);
  });
}
