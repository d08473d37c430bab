import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { warnings } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { count, some } from "../../contract/wording.ts";
import { readPlan, requireSound } from "../../tasks/plan/plan.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Check the task files, and name each fault by file and line",
  effect: "read",
  input: {},
  result: v.object({ tasks: v.number(), drafts: v.number(), warnings }),
  codes: ["INVALID_PLAN"],
  run: (ctx) =>
    withRepoAsItIs(ctx, async (repo) => {
      const all = [...requireSound(await readPlan(repo)).tasks.values()];
      const unread = [...new Set(all.flatMap(({ unknownKeys }) => unknownKeys))];
      return {
        tasks: all.length,
        drafts: all.filter(({ spec }) => !spec.scope).length,
        warnings: unread.length > 0 ? [`Hedgerow does not read these fields: ${some(unread)}`] : [],
      };
    }),
  view: ({ tasks, drafts }) => [
    done(`The plan is sound: ${count(tasks, "task")}${drafts > 0 ? `, with ${count(drafts, "draft")}` : ""}`),
  ],
});
