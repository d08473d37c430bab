import * as v from "valibot";
import { showTaskAction, taskWord } from "../claims/fence.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import type { Transaction } from "../store/store.ts";
import type { AttemptId } from "./attempt.ts";
import { allows, TASK_TRANSITIONS, type TaskEvent, TaskState } from "./lifecycle.ts";
import { logTaskEvent, putTask, type TaskRecord, type TaskRow, taskRecord } from "./task-table.ts";

/** What every task command's result starts with. */
export const Standing = v.object({ task: v.string(), state: TaskState, attempt: v.number() });
export type Standing = v.InferOutput<typeof Standing>;

export function standingOf({ task, state, attempt }: Standing): Standing {
  return { task, state, attempt };
}

export function taskAction(verb: string, task: string, why: string, ...flags: string[]): NextAction {
  return { id: `${verb}-task`, why, argv: ["task", verb, taskWord(task), ...flags] };
}

/** The usual way on from each state. */
export function wayOn({ task, state }: Standing): NextAction {
  return {
    queued: taskAction("dispatch", task, "Hand it to a worker"),
    assigned: taskAction("revoke", task, "If its worker never got the packet, revoke it"),
    running: showTaskAction(task, "Wait for its worker's report"),
    reported: taskAction("accept", task, "Audit and accept it"),
    accepted: showTaskAction(task),
    correction: taskAction("retry", task, "Queue it again, with the findings"),
    blocked: taskAction("retry", task, "Queue it again"),
    stopped: taskAction("reopen", task, "Put it back in the queue"),
  }[state];
}

export function requireState(row: Standing, event: TaskEvent): void {
  if (allows(event, row.state)) return;
  const { from, command } = TASK_TRANSITIONS[event];
  const condition = row.state === "assigned" ? "assigned, and its delivery is not acknowledged" : row.state;
  throw new Refusal(
    "INVALID_TASK_STATE",
    `The task ${row.task} is ${condition}. ${command ?? "This"} needs one that is ${from.join(" or ")}`,
    { details: standingOf(row), next: [wayOn(row)] },
  );
}

/** Moves a task by compare-and-swap: only if it is still at the attempt that the caller saw, in a state that allows it. */
export async function moveTask(
  tx: Transaction,
  seen: AttemptId,
  event: TaskEvent,
  change: (record: TaskRecord) => Partial<TaskRecord> = () => ({}),
): Promise<TaskRecord> {
  const record = await taskRecord(tx, seen.task);
  requireState(record, event);
  if (record.attempt !== seen.attempt) throw overtaken(record);
  const moved = await putTask(tx, { ...record, ...change(record), state: TASK_TRANSITIONS[event].to });
  await logTaskEvent(tx, moved, moved.state, { by: event });
  return moved;
}

function overtaken(row: TaskRow): Refusal {
  return new Refusal("INVALID_TASK_STATE", `The task ${row.task} went on to attempt ${row.attempt} meanwhile`, {
    details: standingOf(row),
    next: [showTaskAction(row.task)],
  });
}
