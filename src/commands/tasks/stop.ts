import { defineCommand } from "../../contract/command.ts";
import { siteOf } from "../../tasks/site.ts";
import { stopTask } from "../../tasks/stop.ts";
import { Standing, standingOf } from "../../tasks/transition.ts";
import { asCoordinator, COORDINATOR_CODES, task } from "./shared.ts";
import { viewMove } from "./views.ts";

export const command = defineCommand({
  summary: "Give a task up: end its worker and release its claims",
  description: "Its session stays, with the work, as an ordinary one that you can finish, land or discard.",
  effect: "write",
  input: { task },
  positional: "task",
  result: Standing,
  codes: [...COORDINATOR_CODES, "LEASE_CONFLICT"],
  run: (ctx, input) =>
    asCoordinator(ctx, input.task, async (repo, plan, record) =>
      standingOf(await stopTask(repo, siteOf(plan), record)),
    ),
  view: (standing) => viewMove(standing, "No worker is left, and any work is kept"),
});
