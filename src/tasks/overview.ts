import * as v from "valibot";
import { Strings } from "../contract/fields.ts";
import { lastLanding } from "../landing/queue-table.ts";
import type { Reader } from "../store/store.ts";
import { TASK_STATES } from "./lifecycle.ts";
import type { TaskSpec } from "./plan/spec.ts";
import type { TaskRow } from "./task-table.ts";

const STATES = ["draft", ...TASK_STATES] as const;
export const ListedState = v.picklist(STATES, `must be one of ${STATES.join(", ")}`);

export const TaskSummary = v.object({
  task: v.string(),
  title: v.string(),
  state: ListedState,
  attempt: v.number(),
  after: Strings,
  session_id: v.nullable(v.string()),
  /** The branch that the merge queue put it on. */
  landed_on: v.nullable(v.string()),
});
export type TaskSummary = v.InferOutput<typeof TaskSummary>;

export function listedState({ scope }: TaskSpec, row: TaskRow | undefined): TaskSummary["state"] {
  const state = row?.state ?? "queued";
  return state === "queued" && !scope ? "draft" : state;
}

export async function describeTask(reader: Reader, spec: TaskSpec, row: TaskRow | undefined): Promise<TaskSummary> {
  const { task, title, after } = spec;
  const session_id = row?.session_id ?? null;
  const landing = row?.state === "accepted" && session_id !== null ? await lastLanding(reader, session_id) : undefined;
  return {
    task,
    title,
    state: listedState(spec, row),
    attempt: row?.attempt ?? 0,
    after,
    session_id,
    landed_on: landing?.target ?? null,
  };
}
