import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, warnings } from "../../contract/fields.ts";
import { siteOf } from "../../tasks/site.ts";
import { stopTask, unbindSession } from "../../tasks/stop.ts";
import { isElsewhere } from "../../tasks/task-session.ts";
import { Standing, standingOf } from "../../tasks/transition.ts";
import { asCoordinator, COORDINATOR_CODES, task } from "./shared.ts";
import { viewMove } from "./views.ts";

export const command = defineCommand({
  summary: "Give a task up: end its worker and release its claims",
  description: "Its session stays, with the work.",
  effect: "write",
  input: {
    task,
    unbind: flag(
      "Make that session an ordinary one, to finish and land by hand. It also works once the task is stopped",
    ),
  },
  positional: "task",
  result: v.object({ ...Standing.entries, warnings }),
  codes: [...COORDINATOR_CODES, "LEASE_CONFLICT"],
  run: (ctx, { task, unbind }) =>
    asCoordinator(ctx, task, async (repo, plan, record) => {
      const stopped = unbind && record.state === "stopped" ? record : await stopTask(repo, siteOf(plan), record);
      if (unbind) await unbindSession(repo, stopped);
      const unseen =
        "Its worker was on another host. It can no longer report or commit, but its end was not seen from here";
      return { ...standingOf(stopped), warnings: (await isElsewhere(repo, record)) ? [unseen] : [] };
    }),
  view: (standing) =>
    viewMove(standing, standing.warnings.length > 0 ? "Any work is kept" : "No worker is left, and any work is kept"),
});
