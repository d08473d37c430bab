import { leaseRefusal, showTaskAction } from "../claims/fence.ts";
import { hasLapsed, type Lease, leaseOf, openLeases, renewLease } from "../claims/lease-table.ts";
import { Refusal } from "../contract/refusal.ts";
import { identify } from "../host/identity.ts";
import type { Repo } from "../ownership/repo.ts";
import { teamRemoteOf } from "../ownership/target-copy.ts";
import type { Reader } from "../store/store.ts";
import type { Attempt } from "./attempt.ts";
import { describeFailure, type Fault, failAttempt } from "./failure.ts";
import { allows, type TaskEvent } from "./lifecycle.ts";
import { readSite, type Site } from "./site.ts";
import { knownAttempt, type TaskRecord, taskRecord } from "./task-table.ts";
import { requireState, standingOf } from "./transition.ts";
import { observeWorkIfAble } from "./work.ts";

export const INTERRUPTED: Fault = {
  cause: "interrupted",
  findings: ["The run that launched the worker was interrupted"],
  recovery_owner: "coordinator",
};

const EXPIRED: Fault = {
  cause: "expired",
  findings: ["The lease ran out with no sign of the worker"],
  recovery_owner: "coordinator",
};

/** What a lease of this process's workers lasts for. Other hosts cannot see a process, so with them it is renewed in time. */
export function runnerOf(repo: Repo): Lease["runner"] {
  return teamRemoteOf(repo) ? null : identify(process.pid);
}

/** Ends an attempt that has not been reported. Its work and claims are kept. */
export async function endLease(
  repo: Repo,
  { records }: Site,
  attempt: Attempt,
  event: TaskEvent,
  fault: Fault,
): Promise<TaskRecord> {
  const failure = await describeFailure(repo, records, attempt, await observeWorkIfAble(repo, attempt), fault);
  return repo.store.write((tx) => failAttempt(repo, tx, attempt, event, failure));
}

/** Any task command, on any host, may have seen the lease lapse first. */
export function unlessEndedMeanwhile(error: unknown): void {
  if (!(error instanceof Refusal && error.code === "INVALID_TASK_STATE")) throw error;
}

export async function revokeTask(repo: Repo, site: Site, record: TaskRecord, reason?: string): Promise<TaskRecord> {
  requireState(record, "revoke");
  return endLease(repo, site, await knownAttempt(repo.store, record), "revoke", revoked(reason));
}

export function revoked(reason: string | undefined): Fault {
  return {
    cause: "revoked",
    findings: [`The lease was revoked${reason ? `: ${reason}` : ""}`],
    recovery_owner: "owner",
  };
}

/** No daemon watches the clock, so each task command starts with this. A lapsed lease fences writes even before. */
export async function expireLeases(repo: Repo): Promise<void> {
  const now = await repo.store.clock();
  for (const lease of (await openLeases(repo.store)).filter((lease) => hasLapsed(lease, now))) {
    const record = await taskRecord(repo.store, lease.task);
    if (!allows("expire", record.state)) continue;
    const attempt = await knownAttempt(repo.store, record);
    await endLease(repo, await readSite(repo), attempt, "expire", attempt.launch ? INTERRUPTED : EXPIRED).catch(
      unlessEndedMeanwhile,
    );
  }
}

/** Refuses a worker whose epoch is not the current one, or was revoked. */
export async function requireEpoch(reader: Reader, record: TaskRecord, epoch: number): Promise<void> {
  const { task, attempt } = record;
  const refuse = (cause: string): Refusal =>
    new Refusal(
      "STALE_EPOCH",
      `Epoch ${epoch} of the task ${task} ${cause}. Stop working on it; the work so far is kept`,
      {
        details: { ...standingOf(record), fencing_epoch: attempt },
        next: [showTaskAction(task)],
      },
    );
  if (attempt === 0) return;
  if (epoch !== attempt) throw refuse(`is not the current one, ${attempt}`);
  if (!allows("revoke", record.state) && !(await knownAttempt(reader, record)).report) throw refuse("was revoked");
}

/** Returns when the lease now ends. */
export function heartbeat(repo: Repo, { task }: TaskRecord, epoch: number | undefined): Promise<string> {
  return repo.store.write(async (tx) => {
    const record = await taskRecord(tx, task);
    await requireEpoch(tx, record, epoch ?? record.attempt);
    const lease = await leaseOf(tx, record.session_id ?? "");
    if (lease && (lease.state !== "held" || hasLapsed(lease, tx.now))) throw leaseRefusal(lease);
    if (lease) return renewLease(tx, lease);
    throw new Refusal("STALE_EPOCH", `The task ${task} has no lease`, { next: [showTaskAction(task)] });
  });
}
