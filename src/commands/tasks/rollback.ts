import { showTaskAction } from "../../claims/fence.ts";
import { defineCommand } from "../../contract/command.ts";
import { done } from "../../contract/view.ts";
import { rollBack } from "../../tasks/rollback.ts";
import { siteOf } from "../../tasks/site.ts";
import { Standing, standingOf } from "../../tasks/transition.ts";
import { commandRefusal } from "../../workspace/user-command.ts";
import { asCoordinator, COORDINATOR_CODES, task } from "./shared.ts";

export const command = defineCommand({
  summary: "Run a failed task's `rollback` command in its worktree, and record the outcome",
  effect: "destructive",
  input: { task },
  positional: "task",
  result: Standing,
  codes: [...COORDINATOR_CODES, "LEASE_CONFLICT", "SESSION_NOT_ACTIVE", "ROLLBACK_FAILED"],
  run: (ctx, input) =>
    asCoordinator(ctx, input.task, async (repo, plan, record) => {
      const failed = await rollBack(repo, siteOf(plan), record);
      if (failed) throw commandRefusal("ROLLBACK_FAILED", failed, "That is recorded", [showTaskAction(record.task)]);
      return standingOf(record);
    }),
  view: ({ task, attempt }) => [done(`Rolled back attempt ${attempt} at ${task}`)],
});
