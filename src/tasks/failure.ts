import { setLeaseState } from "../claims/lease-table.ts";
import { LIMITS } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { treeOf } from "../git/trees.ts";
import { sha256Of } from "../host/sha256.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Records } from "../records/folder.ts";
import type { Transaction } from "../store/store.ts";
import type { Attempt, Failure } from "./attempt.ts";
import { evidencePath } from "./evidence.ts";
import type { TaskEvent } from "./lifecycle.ts";
import { releaseScope } from "./task-session.ts";
import { amendAttempt, type TaskRecord } from "./task-table.ts";
import { moveTask } from "./transition.ts";
import type { Work } from "./work.ts";

export type Fault = Pick<Failure, "cause" | "findings" | "recovery_owner">;

/** Leaves out what differs between two runs of one failure: times, counts, ids and the paths of logs. */
export function fingerprintOf({ cause, findings }: Fault): string {
  const steady = findings.map((finding) => finding.replace(/\b[0-9a-f]{7,}\b|\d+(\.\d+)?/g, "#").replace(/\s+/g, " "));
  return sha256Of([cause, steady]).slice(0, 16);
}

export function spendsRetry({ cause }: Failure): boolean {
  return cause !== "interrupted";
}

export function hasBudget(used: number, { failure }: Pick<Attempt, "failure">, retries: number): boolean {
  return !failure || !spendsRetry(failure) || used < retries;
}

export async function describeFailure(
  repo: Repo,
  records: Records,
  attempt: Attempt,
  work: Work | Refusal,
  fault: Fault,
): Promise<Failure> {
  const checkpoint =
    work instanceof Refusal
      ? null
      : {
          head: work.head,
          tree: work.commits[0]?.tree ?? (await treeOf(inRepository(repo), work.head)),
          uncommitted: work.uncommitted.slice(0, LIMITS.listed_details),
        };
  return {
    ...fault,
    fingerprint: fingerprintOf(fault),
    evidence: evidencePath(records, attempt),
    checkpoint,
    rollback: "not-run",
  };
}

/** Ends the attempt and its lease. The claims stay for the next attempt, if there can be one. */
export async function failAttempt(
  repo: Repo,
  tx: Transaction,
  attempt: Attempt,
  event: TaskEvent,
  failure: Failure,
): Promise<TaskRecord> {
  const record = await moveTask(tx, attempt, event, () => ({ proof_commit: null, plan_sha256: null }));
  await amendAttempt(tx, attempt, () => ({ failure }));
  await setLeaseState(tx, record.session_id ?? attempt.session_id, "ended");
  if (!hasBudget(record.retries_used, { failure }, attempt.plan.retries)) await releaseScope(repo, tx, record);
  return record;
}
