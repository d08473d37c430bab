import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { text, wholeNumber } from "../../contract/fields.ts";
import { exactlyOne } from "../../contract/input.ts";
import { Refusal } from "../../contract/refusal.ts";
import { done, fields } from "../../contract/view.ts";
import { withBoard } from "../../tasks/board/board.ts";
import { listPullRequest } from "../../tasks/board/header-verbs.ts";
import { selectTask } from "../../tasks/board/select.ts";
import { bareArguments, fillFrom, missing } from "./bare-arguments.ts";
import { openRecords, root } from "./open.ts";

export const command = defineCommand({
  summary: "Add a number to the Pull request: line of a task",
  effect: "write",
  input: {
    arguments: bareArguments("number", "stem"),
    number: wholeNumber(0, "The pull request's number"),
    stem: text("stem", "The task's filename without .md"),
    plan: text("plan", "Choose the task that names this plan, instead of giving a stem"),
    root,
  },
  positional: "arguments",
  result: v.object({
    task: v.string(),
    pull_request: v.number(),
    action: v.picklist(["added", "appended", "corrected", "unchanged"]),
    previous: v.nullable(v.string()),
  }),
  codes: ["NO_BOARD", "NO_MATCH", "AMBIGUOUS"],
  run: async (ctx, input) => {
    const { number = missing("number"), stem } = fillFrom(input.arguments, {
      number: input.number?.toString(),
      stem: input.stem,
    });
    if (!/^\d{1,15}$/.test(number))
      throw new Refusal("INVALID_ARGUMENT", `The pull request must be a number (got "${number}")`);
    exactlyOne({ "a stem": stem, "--plan": input.plan });
    const records = await openRecords(ctx, input);
    return withBoard(ctx, records, () => {
      const task = selectTask(records, stem === undefined ? { plan: input.plan ?? "" } : { stem });
      return { task: task.stem, pull_request: Number(number), ...listPullRequest(records, task, Number(number)) };
    });
  },
  view: ({ task, pull_request, action, previous }) => [
    done(`${task} ${action === "unchanged" ? "already" : "now"} lists #${pull_request}`),
    fields({ was: previous }),
  ],
});
