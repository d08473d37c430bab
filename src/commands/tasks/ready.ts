import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { paged, Strings, text } from "../../contract/fields.ts";
import { LIMITS } from "../../contract/limits.ts";
import { note } from "../../contract/view.ts";
import { count, some } from "../../contract/wording.ts";
import { defaultTarget } from "../../sessions/starting-point.ts";
import { byPriority } from "../../tasks/plan/graph.ts";
import { graphOf, plannedTask, readPlan, requireSound } from "../../tasks/plan/plan.ts";
import { findHolds } from "../../tasks/readiness.ts";
import { taskRows } from "../../tasks/task-table.ts";
import { Standing } from "../../tasks/transition.ts";
import { pageOf, paging } from "../shared/inputs.ts";
import { moreNote } from "../shared/views.ts";
import { withTasks } from "./shared.ts";

export const command = defineCommand({
  summary: "List the tasks that could be dispatched now, the longest chain first",
  effect: "read",
  input: {
    target: text("branch", "The branch that their dependencies must be on. Default: the repository's target"),
    ...paging(LIMITS.listed_tasks),
  },
  result: v.object({
    target: v.string(),
    tasks: v.array(v.object({ ...Standing.entries, title: v.string(), scope: Strings })),
    ...paged,
    /** Queued, and held back by a dependency or a claim. */
    held: v.number(),
  }),
  codes: ["INVALID_PLAN", "INVALID_BASE_REF", "INVALID_BRANCH"],
  run: (ctx, input) =>
    withTasks(ctx, async (repo) => {
      const plan = requireSound(await readPlan(repo));
      const [{ target }, rows] = await Promise.all([
        defaultTarget(repo, plan.layout, input.target),
        taskRows(repo.store),
      ]);
      const queued = byPriority(graphOf(plan))
        .map((stem) => plannedTask(plan, stem).spec)
        .filter(({ task, scope }) => scope && (rows.get(task)?.state ?? "queued") === "queued");
      const holds = await findHolds(repo, plan, rows, queued, { target, upstream: null });
      const ready = queued.filter(({ task }) => !holds.has(task));
      const { limit, offset } = pageOf(input, LIMITS.listed_tasks);
      const tasks = ready.slice(offset, offset + limit).map(({ task, title, scope }) => ({
        task,
        state: "queued" as const,
        attempt: rows.get(task)?.attempt ?? 0,
        title,
        scope: scope ?? [],
      }));
      return { target, tasks, total: ready.length, truncated: offset + limit < ready.length, held: holds.size };
    }),
  view: ({ tasks, held, ...page }) => [
    { columns: ["task", "title", "scope"], rows: tasks.map(({ task, title, scope }) => [task, title, some(scope)]) },
    moreNote(tasks.length, page),
    page.total === 0 && note("No task is ready."),
    held > 0 && note(`Held back by a dependency or a claim: ${count(held, "task")}.`),
  ],
});
