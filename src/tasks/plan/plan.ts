import path from "node:path";
import { excerpt, LIMITS } from "../../contract/limits.ts";
import { type NextAction, Refusal } from "../../contract/refusal.ts";
import { didYouMean } from "../../contract/wording.ts";
import { type Layout, readLayout } from "../../ownership/layout.ts";
import type { Repo } from "../../ownership/repo.ts";
import { hideRecords, type Records, recordsIn } from "../../records/folder.ts";
import { archivedTasks, liveTasks } from "../board/files.ts";
import { readTaskFiles } from "./cache.ts";
import { findCycles, type Graph } from "./graph.ts";
import type { PlanFault, PlannedTask, TaskSpec } from "./spec.ts";

export interface Plan {
  layout: Layout;
  records: Records;
  /** The live tasks, drafts included, in the order of their names. */
  tasks: Map<string, PlannedTask>;
  /** These still satisfy `after`. */
  archived: Set<string>;
}

export const LIST_TASKS: NextAction = { id: "list-tasks", why: "See the tasks", argv: ["task", "list"] };
export const ADD_TASK: NextAction = { id: "add-task", why: "See how to write a task", argv: ["task", "add", "--help"] };

export async function readPlan(repo: Repo): Promise<Plan> {
  const layout = await readLayout(repo);
  const records = recordsIn(repo, layout.repository);
  const tasks = await readTaskFiles(repo, liveTasks(records));
  if (tasks.length > 0) hideRecords(records);
  return {
    layout,
    records,
    tasks: new Map(tasks.map((task) => [task.spec.task, task])),
    archived: new Set(archivedTasks(records).map(({ stem }) => stem)),
  };
}

export function graphOf({ tasks }: Plan): Graph {
  return new Map([...tasks].map(([stem, { spec }]) => [stem, spec.after]));
}

/** The commands that a task's work must pass. */
export function checksOf({ layout: { config } }: Plan, { verify }: TaskSpec): string[] {
  return verify.length > 0 || config.verify === undefined ? verify : [config.verify];
}

export function findFaults(plan: Plan): PlanFault[] {
  const { tasks, archived, records } = plan;
  const faults: PlanFault[] = [];
  const fault = ({ spec, file }: PlannedTask, line: number, message: string): number =>
    faults.push({ task: spec.task, file: path.relative(records.root, file), line, message });

  for (const task of tasks.values()) {
    const { spec, lines } = task;
    for (const { line, message } of task.faults) fault(task, line, message);
    for (const name of spec.after.filter((name) => !tasks.has(name) && !archived.has(name))) {
      // Guessing compares with every name, which a plan full of faults could not afford.
      const guess = faults.length < LIMITS.listed_details ? didYouMean(name, [...tasks.keys()]) : "";
      fault(task, lines.after, `after names ${name}, and there is no such task${guess}`);
    }
    if (spec.scope && task.faults.length === 0 && checksOf(plan, spec).length === 0)
      fault(task, lines.scope, 'It has a scope but no check. Give it a verify, or set "verify" in hedgerow.json');
  }
  for (const cycle of findCycles(graphOf(plan))) {
    const first = tasks.get(cycle[0] ?? "");
    const shown = cycle.length > 8 ? [...cycle.slice(0, 8), `${cycle.length - 8} more`] : cycle;
    if (first) fault(first, first.lines.after, `It waits for itself: ${[...shown, cycle[0]].join(" after ")}`);
  }
  return faults;
}

export function requireSound(plan: Plan): Plan {
  const faults = findFaults(plan);
  const [first] = faults;
  if (!first) return plan;
  const describe = ({ file, line, message }: PlanFault): string => `${file}:${line}: ${message}`;
  throw new Refusal("INVALID_PLAN", describe(first), {
    details: {
      file: first.file,
      line: first.line,
      ...excerpt("findings", faults),
      blockers: faults.slice(1, LIMITS.listed_details).map((fault) => ({ message: describe(fault) })),
    },
    next: [{ id: "validate-plan", why: "Correct the plan, then check it", argv: ["task", "validate"] }],
  });
}

export function noSuchTask({ tasks, archived }: Plan, stem: string): Refusal {
  const message = archived.has(stem)
    ? `The task ${stem} is archived`
    : `There is no task "${stem}"${didYouMean(stem, [...tasks.keys()])}`;
  return new Refusal("NO_MATCH", message, { details: { task: stem }, next: [tasks.size > 0 ? LIST_TASKS : ADD_TASK] });
}

export function plannedTask(plan: Plan, stem: string): PlannedTask {
  const task = plan.tasks.get(stem);
  if (task) return task;
  throw noSuchTask(plan, stem);
}
