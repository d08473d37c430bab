import { defineCommand } from "../../contract/command.ts";
import { text } from "../../contract/fields.ts";
import { retryTask } from "../../tasks/retry.ts";
import { Standing, standingOf } from "../../tasks/transition.ts";
import { asCoordinator, COORDINATOR_CODES, task } from "./shared.ts";
import { viewMove } from "./views.ts";

export const command = defineCommand({
  summary: "Queue a failed task again, with its work and the findings",
  effect: "write",
  input: {
    task,
    evidence: text("text", "What is new. The next worker reads it, and a task that failed twice in one way needs it"),
  },
  positional: "task",
  result: Standing,
  codes: [...COORDINATOR_CODES, "RETRY_BUDGET_SPENT", "NO_NEW_EVIDENCE", "LEASE_CONFLICT"],
  run: (ctx, { task, evidence }) =>
    asCoordinator(ctx, task, async (repo, plan, record) => {
      const planned = plan.tasks.get(record.task);
      return standingOf(
        await retryTask(repo, plan.records, record, {
          retries: planned?.spec.retries,
          planSha256: planned?.sha256,
          evidence,
        }),
      );
    }),
  view: (standing) => viewMove(standing, "Its work is kept"),
});
