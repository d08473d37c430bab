import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { Name, required, text } from "../../contract/fields.ts";
import { done, note } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { RESULTS } from "../../tasks/attempt.ts";
import { requireEpoch } from "../../tasks/lease.ts";
import { Reported, reportTask } from "../../tasks/report.ts";
import { requireWorker } from "../../tasks/roles.ts";
import { readSite } from "../../tasks/site.ts";
import { ownTask, withOwnTask } from "./shared.ts";

export const command = defineCommand({
  summary: "As the worker: say how the attempt ended, and release the lease",
  description: "Commit first. Hedgerow adds the commits, paths, model and cost itself.",
  effect: "write",
  input: {
    task: ownTask,
    epoch: required(
      v.pipe(v.number("must be a whole number"), v.integer("must be a whole number")),
      "The epoch that `task start` gave",
      { value: "n" },
    ),
    result: required(v.picklist(RESULTS, `must be one of ${RESULTS.join(", ")}`), "How it ended"),
    summary: required(Name, "What was done, or what is in the way", { value: "text" }),
    next_action: text("text", "What you recommend next"),
    review_notes: text("text", "What a reviewer should look at"),
    rollback: text("text", "How to undo the attempt. It is recorded, and never run"),
  },
  positional: "task",
  result: Reported,
  codes: ["NO_MATCH", "NOT_WORKER", "INVALID_TASK_STATE", "STALE_EPOCH"],
  run: (ctx, { task, epoch, ...statement }) =>
    withOwnTask(ctx, task, async (repo, record) => {
      await requireEpoch(repo.store, record, epoch);
      await requireWorker(repo, record, "NOT_WORKER");
      return reportTask(repo, await readSite(repo), record, epoch, statement);
    }),
  view: ({ task, report }) => [
    done(
      `Reported ${task} as ${report.result}, with ${count(report.commits.length, "commit")} and ${count(report.paths.length, "path")}`,
    ),
    note("The lease is released. End your turn."),
  ],
});
