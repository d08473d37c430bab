import path from "node:path";
import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { text } from "../../contract/fields.ts";
import { done, fields } from "../../contract/view.ts";
import { withBoard } from "../../tasks/board/board.ts";
import { findPlan, linkPlan } from "../../tasks/board/header-verbs.ts";
import { selectTask } from "../../tasks/board/select.ts";
import { bareArguments, fillFrom, missing } from "./bare-arguments.ts";
import { openRecords, root } from "./open.ts";

export const command = defineCommand({
  summary: "Set the Plan: line of a task",
  effect: "write",
  input: {
    arguments: bareArguments("stem", "plan"),
    stem: text("stem", "The task's filename without .md"),
    plan: text("plan", "A plan's slug, or its path from the project's root or from .hedgerow/tasks"),
    root,
  },
  positional: "arguments",
  result: v.object({
    task: v.string(),
    plan: v.string(),
    action: v.picklist(["added", "corrected", "unchanged"]),
    previous: v.nullable(v.string()),
  }),
  codes: ["NO_BOARD", "NO_MATCH", "AMBIGUOUS", "NO_PLAN"],
  run: async (ctx, input) => {
    const { stem = missing("stem"), plan = missing("plan") } = fillFrom(input.arguments, {
      stem: input.stem,
      plan: input.plan,
    });
    const records = await openRecords(ctx, input);
    return withBoard(ctx, records, () => {
      const task = selectTask(records, { stem });
      const file = findPlan(records, plan);
      return { task: task.stem, plan: path.relative(records.root, file), ...linkPlan(records, task, file) };
    });
  },
  view: ({ task, plan, action, previous }) => [
    done(`${task} ${action === "unchanged" ? "already" : "now"} links to ${plan}`),
    fields({ was: previous }),
  ],
});
