import { defineCommand } from "../../contract/command.ts";
import { flag, Name, required } from "../../contract/fields.ts";
import { done, fields } from "../../contract/view.ts";
import { TakenOver, takeOver } from "../../tasks/health/takeover.ts";
import { readPlan } from "../../tasks/plan/plan.ts";
import { requireCoordinator } from "../../tasks/roles.ts";
import { siteOf } from "../../tasks/site.ts";
import { withTasks } from "./shared.ts";

export const command = defineCommand({
  summary: "Let one successor go on from a rotation",
  description:
    "No writer may remain, and the checkout must still match the goal file. A task is queued for its next attempt. A coordinator's successor is the calling conversation, and its predecessor is refused from then on.",
  effect: "write",
  input: {
    handover: required(Name, "The id that `task rotate` gave", { value: "id" }),
    approve: flag('The owner approves. Not needed where "health" sets "rotation" to "automatic"'),
  },
  positional: "handover",
  result: TakenOver,
  codes: [
    "NOT_COORDINATOR",
    "ROTATION_REFUSED",
    "INVALID_TASK_STATE",
    "RETRY_BUDGET_SPENT",
    "LEASE_CONFLICT",
    "SESSION_NOT_ACTIVE",
  ],
  run: (ctx, { handover, approve = false }) =>
    withTasks(ctx, async (repo) => {
      await requireCoordinator(repo);
      const plan = await readPlan(repo);
      return takeOver(repo, siteOf(plan), handover, {
        approved: approve,
        retries: (task) => plan.tasks.get(task)?.spec.retries,
      });
    }),
  view: ({ task, successor, goal_file, handoff_file }) => [
    done(task === null ? `The plan is now coordinated by ${successor}` : `${task} is queued for ${successor}`),
    fields({ goal: goal_file, handoff: handoff_file }),
  ],
});
