import { showTaskAction } from "../claims/fence.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { shortLine } from "../contract/wording.ts";
import { auditTask } from "../tasks/audit/audit.ts";
import { shareWork } from "../tasks/shared-work.ts";
import { knownAttempt, type TaskRecord, taskRecord } from "../tasks/task-table.ts";
import { wayOn } from "../tasks/transition.ts";
import { deliver } from "./deliver.ts";
import { employ } from "./employ.ts";
import { giveUp, recover } from "./recover.ts";
import type { Run } from "./run-state.ts";
import type { TurnEnd } from "./schedule.ts";

/** Takes a task as far as it goes with one worker. Each step goes by the stored state, so any can be a run's first. */
export async function takeTurn(run: Run, task: string, freeSlot: () => void): Promise<TurnEnd> {
  const { repo, tally } = run;
  try {
    for (let hasSlot = true; ; hasSlot = false) {
      repo.signal.throwIfAborted();
      const record = await taskRecord(repo.store, task);
      if (record.state === "queued" && !hasSlot) return "again";
      const end = await takeStep(run, record, freeSlot).catch(async (error) => {
        if (!(await wasOvertaken(run, record, error))) throw error;
      });
      if (end) return end;
    }
  } catch (error) {
    if (repo.signal.aborted) return "left";
    const refusal = asRefusal(error);
    const isHeld = refusal.code === "RESOURCE_CLAIM_CONFLICT" || refusal.details.limit === "max_cost";
    tally.leave(task, refusal, isHeld);
    if (!isHeld) await giveUp(run, task, refusal);
    return isHeld ? "held" : "left";
  }
}

async function takeStep(run: Run, record: TaskRecord, freeSlot: () => void): Promise<"done" | undefined> {
  const { state } = record;
  if (state !== "queued") freeSlot();
  if (state === "accepted") return (await deliver(run, record)) ? "done" : undefined;
  if (state === "queued") await employ(run, record.task, freeSlot);
  else if (state === "reported") await audit(run, record);
  else if (state === "correction" || state === "blocked") await recover(run, record);
  else throw notOurs(record);
  return undefined;
}

/** Someone moved the task by hand during a step. The next step reads where that left it. */
async function wasOvertaken({ repo }: Run, seen: TaskRecord, error: unknown): Promise<boolean> {
  if (!(error instanceof Refusal && ["INVALID_TASK_STATE", "STALE_EPOCH"].includes(error.code))) return false;
  const { state, attempt } = await taskRecord(repo.store, seen.task);
  return state !== seen.state || attempt !== seen.attempt;
}

async function audit({ repo, plan, audits, tally }: Run, record: TaskRecord): Promise<void> {
  const { task } = record;
  tally.enter(task, "auditing");
  try {
    const { warnings } = await audits(() => auditTask(repo, plan, record, { accept: true }));
    tally.warn(warnings);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "AUDIT_FAILED") || error.details.state === "reported") throw error;
    const attempt = await knownAttempt(repo.store, record);
    const { failure } = attempt;
    await shareWork(repo, attempt);
    tally.enter(
      task,
      "failed",
      `${task}: attempt ${record.attempt} failed. ${shortLine(failure?.findings[0] ?? "", 300)}`,
    );
  }
}

function notOurs(record: TaskRecord): Refusal {
  const isStopped = record.state === "stopped";
  return new Refusal(
    "INVALID_TASK_STATE",
    isStopped ? "It was stopped" : "A worker that was dispatched by hand has it",
    {
      next: [isStopped ? wayOn(record) : showTaskAction(record.task, `See where ${record.task} stands`)],
    },
  );
}
