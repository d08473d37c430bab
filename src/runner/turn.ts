import { showTaskAction } from "../claims/fence.ts";
import type { Code } from "../contract/codes.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { shortLine } from "../contract/wording.ts";
import { namedSession } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { closeSession } from "../sessions/close.ts";
import { auditTask } from "../tasks/audit/audit.ts";
import { dispatchTask } from "../tasks/dispatch.ts";
import { handoverOf } from "../tasks/health/handover-table.ts";
import { takeOverAction } from "../tasks/health/rotation.ts";
import { takeOver } from "../tasks/health/takeover.ts";
import { landTask } from "../tasks/land.ts";
import { plannedTask } from "../tasks/plan/plan.ts";
import { retryTask } from "../tasks/retry.ts";
import { takeLease } from "../tasks/start.ts";
import { activeSessionOf, aimAt, releaseScope } from "../tasks/task-session.ts";
import { knownAttempt, type TaskRecord, taskRecord } from "../tasks/task-table.ts";
import { taskAction, wayOn } from "../tasks/transition.ts";
import { type Exit, launchWorker } from "./launch.ts";
import type { Run } from "./run-state.ts";
import type { TurnEnd } from "./schedule.ts";
import { UNSEEN_EXIT, windUp } from "./wind-up.ts";

/** Takes a task as far as it goes with one worker. Each step goes by the stored state, so any can be a run's first. */
export async function takeTurn(run: Run, task: string, freeSlot: () => void): Promise<TurnEnd> {
  const { repo, tally } = run;
  try {
    for (let hasWorked = false; ; ) {
      repo.signal.throwIfAborted();
      const record = await taskRecord(repo.store, task);
      if (record.state === "queued" && hasWorked) return "again";
      hasWorked = true;
      if (record.state === "queued") {
        if (!(await work(run, task, freeSlot))) return "held";
        continue;
      }
      freeSlot();
      if (record.state === "accepted" && (await deliver(run, record))) return "done";
      if (record.state === "reported") await audit(run, record);
      else if (record.state === "correction" || record.state === "blocked") await recover(run, record);
      else if (record.state !== "accepted") throw notOurs(record);
    }
  } catch (error) {
    const refusal = asRefusal(error);
    if (repo.signal.aborted) return "left";
    const isHeld = refusal.code === "RESOURCE_CLAIM_CONFLICT";
    tally.leave(task, refusal, isHeld);
    if (!isHeld) await giveUp(run, task, refusal);
    return isHeld ? "held" : "left";
  }
}

/** False when the budget has nothing for it just now. */
async function work(run: Run, task: string, freeSlot: () => void): Promise<boolean> {
  const { repo, plan, budget, tally } = run;
  const granted = budget?.grant(Math.min(run.jobs, tally.unfinished()));
  if (budget && granted === undefined) {
    tally.leave(task, new Refusal("LIMIT_EXCEEDED", "--max-cost is spent"), true);
    return false;
  }
  let exit: Exit | undefined;
  try {
    const planned = plannedTask(plan, task);
    const { name, client, version } = run.agentFor(task);
    const launch = {
      agent: name,
      client: client?.name ?? null,
      version,
      sandboxed: run.sandbox || planned.spec.sandbox,
    };
    tally.enter(task, "starting");
    const dispatched = await dispatchTask(repo, plan, planned, { target: run.branch, upstream: run.upstream, launch });
    tally.warn(dispatched.warnings);
    exit = UNSEEN_EXIT;
    try {
      const attempt = await knownAttempt(repo.store, dispatched);
      await takeLease(repo, run, attempt);
      tally.enter(task, "working", `${task}: attempt ${attempt.attempt} started, with ${name}`);
      exit = await launchWorker(run, attempt, await namedSession(repo.store, attempt.session_id), granted);
    } finally {
      tally.spend(task, exit.outcome?.costUsd);
      freeSlot();
      await windUp(run, dispatched, exit).catch(ignoreOvertaken);
    }
    return true;
  } finally {
    if (granted !== undefined) budget?.settle(granted, exit ? (exit.outcome?.costUsd ?? "unknown") : 0);
  }
}

/** Someone revoked, stopped or audited the task by hand meanwhile. The next step reads where that left it. */
function ignoreOvertaken(error: unknown): void {
  if (!(error instanceof Refusal && ["INVALID_TASK_STATE", "STALE_EPOCH"].includes(error.code))) throw error;
}

async function audit({ repo, plan, audits, tally }: Run, record: TaskRecord): Promise<void> {
  const { task } = record;
  tally.enter(task, "auditing");
  try {
    const { warnings } = await audits(() => auditTask(repo, plan, record, { accept: true }));
    tally.warn(warnings);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "AUDIT_FAILED")) return ignoreOvertaken(error);
    if (error.details.state === "reported") throw error;
    const { failure } = await knownAttempt(repo.store, record);
    tally.enter(
      task,
      "failed",
      `${task}: attempt ${record.attempt} failed. ${shortLine(failure?.findings[0] ?? "", 300)}`,
    );
  }
}

/** Lands it and closes its session. False when the landing sent it back for correction. */
async function deliver(run: Run, record: TaskRecord): Promise<boolean> {
  const { repo, branch, tally } = run;
  const { task, proof_commit } = record;
  const session = await activeSessionOf(repo, record);
  if (proof_commit === null) {
    if (session) await tidy(run, session);
    tally.enter(task, "accepted", `${task}: accepted`);
    return true;
  }
  if (!session)
    throw new Refusal(
      "TASK_NOT_READY",
      `It was accepted, but ${branch} does not hold its work and its session has ended`,
      {
        next: [taskAction("reopen", task, "Have it done again")],
      },
    );
  tally.enter(task, "landing");
  try {
    tally.warn((await landTask(repo, task, await aimAt(repo, session, branch), {})).warnings);
  } catch (error) {
    if (!(error instanceof Refusal && error.details.state === "correction")) throw error;
    tally.enter(task, "failed", `${task}: attempt ${record.attempt} could not land. ${error.message}`);
    return false;
  }
  tally.enter(task, "landed", `${task}: accepted, and landed on ${branch}`);
  return true;
}

export async function tidy({ repo, tally }: Run, session: Session): Promise<void> {
  await closeSession(repo, session).catch((error) =>
    tally.warn([`${session.branch} stays open: ${asRefusal(error).message}`]),
  );
}

const WHY_NOT_AGAIN: Partial<Record<Code, string>> = {
  RETRY_BUDGET_SPENT: "No retries are left",
  NO_NEW_EVIDENCE: "It failed the same way twice",
};

/** Queues a failed task again, or throws why that is not the runner's to do. */
async function recover(run: Run, record: TaskRecord): Promise<void> {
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

function notOurs(record: TaskRecord): Refusal {
  const isStopped = record.state === "stopped";
  return new Refusal(
    "INVALID_TASK_STATE",
    isStopped ? "It was stopped" : "A worker that was dispatched by hand has it",
    {
      next: [isStopped ? wayOn(record) : showTaskAction(record.task)],
    },
  );
}

/** A task that this run will not try again must not hold up those that share its scope. One that waits for the owner keeps it. */
async function giveUp({ repo }: Run, task: string, { code }: Refusal): Promise<void> {
  await repo.store.write(async (tx) => {
    const record = await taskRecord(tx, task);
    if (record.state === "queued" || code in WHY_NOT_AGAIN) await releaseScope(repo, tx, record);
  });
}
