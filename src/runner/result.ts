import * as v from "valibot";
import { showTaskAction } from "../claims/fence.ts";
import { warnings } from "../contract/fields.ts";
import { LIMITS } from "../contract/limits.ts";
import { NextAction, Refusal } from "../contract/refusal.ts";
import { count, some } from "../contract/wording.ts";
import { TaskState } from "../tasks/lifecycle.ts";
import type { TaskSpec } from "../tasks/plan/spec.ts";
import { type TaskRow, untouchedTask } from "../tasks/task-table.ts";
import { type Entry, secondsOf } from "./tally.ts";

const RunTask = v.object({
  task: v.string(),
  state: TaskState,
  attempts: v.number(),
  landed: v.boolean(),
  /** In this run. Null for a task that it did not work on, and for an agent that gives no cost. */
  seconds: v.nullable(v.number()),
  cost_usd: v.nullable(v.number()),
  /** For one that is left over. */
  code: v.nullable(v.string()),
  reason: v.nullable(v.string()),
  next_action: v.nullable(NextAction),
});
type RunTask = v.InferOutput<typeof RunTask>;

export const RunResult = v.object({
  branch: v.string(),
  target: v.string(),
  dry_run: v.boolean(),
  /** The review branch holds work that the target does not. */
  awaits_review: v.boolean(),
  tasks: v.array(RunTask),
  warnings,
});
export type RunResult = v.InferOutput<typeof RunResult>;

export interface Standings {
  rows: ReadonlyMap<string, TaskRow>;
  /** Accepted, with nothing left to land. */
  done: ReadonlySet<string>;
  entries: ReadonlyMap<string, Entry>;
  /** The command line that would go on. Undefined in a dry run, where nothing is left over yet. */
  again: string[] | undefined;
  now: number;
}

export function describeTasks(specs: readonly TaskSpec[], { rows, done, entries, again, now }: Standings): RunTask[] {
  const whyLeft = ({ task, after }: TaskSpec, argv: string[]): Pick<RunTask, "code" | "reason" | "next_action"> => {
    const runAgain = { id: "run-again", why: "Go on with the plan", argv };
    const refusal = entries.get(task)?.refusal;
    if (refusal) return { code: refusal.code, reason: refusal.message, next_action: refusal.next[0] ?? runAgain };
    const waits = after.filter((name) => entries.has(name) && !done.has(name));
    return waits.length === 0
      ? { code: "CANCELLED", reason: "The run was interrupted", next_action: runAgain }
      : {
          code: "TASK_NOT_READY",
          reason: `It waits for ${some(waits)}`,
          next_action: showTaskAction(task, `See what ${task} waits for`),
        };
  };
  return specs.map((spec) => {
    const { task, state, attempt, proof_commit } = rows.get(spec.task) ?? untouchedTask(spec.task);
    const entry = entries.get(task);
    return {
      task,
      state,
      attempts: attempt,
      landed: done.has(task) && proof_commit !== null,
      seconds: entry ? secondsOf(entry, now) : null,
      cost_usd: entry?.costUsd ?? null,
      ...(again && !done.has(task) ? whyLeft(spec, again) : { code: null, reason: null, next_action: null }),
    };
  });
}

export function requireFinished(result: RunResult): RunResult {
  const left = result.tasks.filter(({ reason }) => reason !== null);
  if (left.length === 0) return result;
  const steps = new Map<string, NextAction>();
  for (const { next_action } of left.slice(0, LIMITS.listed_details))
    if (next_action && !steps.has(next_action.argv.join(" "))) steps.set(next_action.argv.join(" "), next_action);
  throw new Refusal(
    "TASKS_UNFINISHED",
    `${count(left.length, "task")} of ${result.tasks.length} left over: ${some(left.map(({ task }) => task))}`,
    {
      details: result,
      next: [...steps.values()],
    },
  );
}
