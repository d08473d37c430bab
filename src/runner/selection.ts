import { some } from "../contract/wording.ts";
import { byPriority, withDependencies } from "../tasks/plan/graph.ts";
import { graphOf, type Plan, plannedTask } from "../tasks/plan/plan.ts";
import type { TaskSpec } from "../tasks/plan/spec.ts";
import { draftHold } from "../tasks/readiness.ts";
import type { TaskRow } from "../tasks/task-table.ts";

/** The named tasks with all that they wait for, or the whole plan, in the order in which they would start. Drafts are left out. */
export async function selectTasks(plan: Plan, named: readonly string[]): Promise<TaskSpec[]> {
  for (const { spec } of named.map((stem) => plannedTask(plan, stem)))
    if (!spec.scope) throw await draftHold(spec).refusal();
  const graph = graphOf(plan);
  const wanted = withDependencies(graph, named.length > 0 ? named : [...graph.keys()]);
  return byPriority(graph)
    .filter((stem) => wanted.has(stem))
    .map((stem) => plannedTask(plan, stem).spec)
    .filter(({ scope }) => scope !== null);
}

/** What a run passes over, that its owner may have expected of it. */
export function passedOver({ tasks }: Plan, rows: ReadonlyMap<string, TaskRow>, named: readonly string[]): string[] {
  const all = [...tasks.values()].filter(({ spec }) => named.length === 0 || named.includes(spec.task));
  const drafts = all.filter(({ spec }) => !spec.scope).map(({ spec }) => spec.task);
  const changed = all
    .filter(({ spec, sha256 }) => (rows.get(spec.task)?.plan_sha256 ?? sha256) !== sha256)
    .map(({ spec }) => spec.task);
  return [
    ...(drafts.length > 0 ? [`A task with no scope is a draft, and is not run: ${some(drafts)}`] : []),
    ...(changed.length > 0
      ? [`Changed since it was accepted, and not run again unless you use \`hedgerow task reopen\`: ${some(changed)}`]
      : []),
  ];
}
