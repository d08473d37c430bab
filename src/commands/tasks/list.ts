import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional, paged, warnings } from "../../contract/fields.ts";
import { LIMITS } from "../../contract/limits.ts";
import { note } from "../../contract/view.ts";
import { count, shortLine, some } from "../../contract/wording.ts";
import { describeTask, ListedState, listedState, TaskSummary } from "../../tasks/overview.ts";
import { ADD_TASK, findFaults, readPlan } from "../../tasks/plan/plan.ts";
import { awaitingReview } from "../../tasks/review.ts";
import { taskRows } from "../../tasks/task-table.ts";
import { pageOf, paging } from "../shared/inputs.ts";
import { moreNote } from "../shared/views.ts";
import { withTasks } from "./shared.ts";
import { taskStateCell } from "./views.ts";

export const command = defineCommand({
  summary: "List the tasks, each with its state",
  effect: "read",
  input: {
    state: optional(ListedState, "Only those in this state"),
    in_review: flag("Only those that wait on the review branch, and that the target lacks"),
    ...paging(LIMITS.listed_tasks),
  },
  result: v.object({
    tasks: v.array(TaskSummary),
    /** With `in_review`, when there is a review branch: the branch that its work is for. */
    target: v.optional(v.string()),
    ...paged,
    warnings,
  }),
  codes: ["INVALID_BASE_REF"],
  run: (ctx, input) =>
    withTasks(ctx, async (repo) => {
      const [plan, rows] = [await readPlan(repo), await taskRows(repo.store)];
      const review = input.in_review ? await awaitingReview(repo, plan, rows) : undefined;
      const specs = [...plan.tasks.values()]
        .map(({ spec }) => spec)
        .filter(({ task }) => !input.in_review || review?.tasks.has(task))
        .filter((spec) => input.state === undefined || listedState(spec, rows.get(spec.task)) === input.state);
      const { limit, offset } = pageOf(input, LIMITS.listed_tasks);
      const tasks = [];
      for (const spec of specs.slice(offset, offset + limit))
        tasks.push(await describeTask(repo.store, spec, rows.get(spec.task)));
      const faults = findFaults(plan).length;
      return {
        tasks,
        ...(review && { target: review.target }),
        total: specs.length,
        truncated: offset + limit < specs.length,
        warnings: faults > 0 ? [`The plan has ${count(faults, "fault")}. See \`hedgerow task validate\``] : [],
      };
    }),
  view: ({ tasks, ...page }) => [
    {
      columns: ["task", "state", "attempt", "landed on", "after", "title"],
      rows: tasks.map(({ task, state, attempt, landed_on, after, title }) => [
        task,
        taskStateCell(state),
        attempt || null,
        landed_on,
        some(after),
        title === task ? null : shortLine(title, 60),
      ]),
    },
    moreNote(tasks.length, page),
    page.total === 0 && note("No tasks."),
    page.total === 0 && { commands: [ADD_TASK] },
  ],
});
