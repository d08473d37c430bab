import { showTaskAction } from "../claims/fence.ts";
import { setLeaseState } from "../claims/lease-table.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";

import type { Repo } from "../ownership/repo.ts";
import type { Records } from "../records/folder.ts";
import type { Transaction } from "../store/store.ts";
import type { Attempt } from "./attempt.ts";
import { hasBudget, spendsRetry } from "./failure.ts";
import { attemptsOf, knownAttempt, type TaskRecord } from "./task-table.ts";
import { moveTask, requireState, standingOf, taskAction } from "./transition.ts";
import { requireNoWriter } from "./writers.ts";

export interface RetryInput {
  /** The budget as the task's file gives it now, so that raising it there takes effect. */
  retries: number | undefined;
  /** Of the file as it is now. A changed plan is new evidence. */
  planSha256: string | undefined;
  evidence?: string;
  /** The runner's evidence: a failure that comes back on different work is still progress. */
  changedWorkCounts?: boolean;
}

/** Queues a failed task again, in the session that it has. */
export async function retryTask(
  repo: Repo,
  records: Records,
  record: TaskRecord,
  input: RetryInput,
): Promise<TaskRecord> {
  requireState(record, "retry");
  enforceLimit("report_characters", input.evidence?.length ?? 0);
  const attempt = await knownAttempt(repo.store, record);
  requireBudget(record, attempt, input.retries);
  await requireNoWriter(repo, records, attempt);
  requireNews(record, await attemptsOf(repo.store, record.task), input);
  return repo.store.write((tx) => requeue(tx, attempt, input.evidence));
}

export function requeue(tx: Transaction, attempt: Attempt, text?: string): Promise<TaskRecord> {
  return moveTask(tx, attempt, "retry", ({ retries_used, memory }) => ({
    retries_used: retries_used + (attempt.failure && spendsRetry(attempt.failure) ? 1 : 0),
    memory: text ? { ...memory, evidence: [...(memory.evidence ?? []), { attempt: attempt.attempt, text }] } : memory,
  }));
}

export function requireBudget(record: TaskRecord, attempt: Attempt, retries = attempt.plan.retries): void {
  if (hasBudget(record.retries_used, attempt, retries)) return;
  throw new Refusal(
    "RETRY_BUDGET_SPENT",
    `The task ${record.task} has no retries left. Raise retries in its file, now ${retries}, to allow more`,
    {
      details: { ...standingOf(record), retries },
      next: [
        showTaskAction(record.task, `See why ${record.task} failed`),
        taskAction("stop", record.task, "Or finish its work by hand", "--unbind"),
      ],
    },
  );
}

function requireNews(
  record: TaskRecord,
  attempts: readonly Attempt[],
  { evidence, planSha256, changedWorkCounts }: RetryInput,
): void {
  const { task, memory } = record;
  const [last, ...earlier] = attempts.slice(memory.reopened_at ?? 0).reverse();
  const failure = last?.failure;
  if (!failure || !spendsRetry(failure)) return;
  const same = earlier.filter(
    (other) =>
      other.failure?.fingerprint === failure.fingerprint && other.plan_sha256 === (planSha256 ?? last.plan_sha256),
  );
  const isNewWork = same.every((other) => other.failure?.checkpoint?.tree !== failure.checkpoint?.tree);
  const isNewEvidence = evidence?.trim() && !memory.evidence?.some(({ text }) => text.trim() === evidence.trim());
  if (same.length === 0 || isNewEvidence || (changedWorkCounts && isNewWork)) return;
  throw new Refusal(
    "NO_NEW_EVIDENCE",
    `The task ${task} has failed twice in the same way${evidence ? ", and that evidence was given before" : ""}. Say what is new with --evidence`,
    {
      details: { ...standingOf(record), fingerprint: failure.fingerprint },
      next: [showTaskAction(task, `See why ${task} failed`)],
    },
  );
}

/** Starts a stopped or accepted task afresh, with a full budget. It goes on in its session, if that is still open. */
export function reopenTask(repo: Repo, record: TaskRecord): Promise<TaskRecord> {
  return repo.store.write(async (tx) => {
    const reopened = await moveTask(tx, record, "reopen", ({ attempt, memory }) => ({
      retries_used: 0,
      proof_commit: null,
      plan_sha256: null,
      memory: { reopened_at: attempt, setup_output: memory.setup_output },
    }));
    if (record.session_id !== null) await setLeaseState(tx, record.session_id, "ended");
    return reopened;
  });
}
