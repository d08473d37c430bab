import { defineCommand } from "../../contract/command.ts";
import { reopenTask } from "../../tasks/retry.ts";
import { Standing, standingOf } from "../../tasks/transition.ts";
import { asCoordinator, COORDINATOR_CODES, task } from "./shared.ts";
import { viewMove } from "./views.ts";

export const command = defineCommand({
  summary: "Queue a stopped or accepted task afresh, with all its retries",
  effect: "write",
  input: { task },
  positional: "task",
  result: Standing,
  codes: COORDINATOR_CODES,
  run: (ctx, input) =>
    asCoordinator(ctx, input.task, async (repo, _plan, record) => standingOf(await reopenTask(repo, record))),
  view: (standing) => viewMove(standing, "Reopened"),
});
