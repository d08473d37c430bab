import * as v from "valibot";
import { taskWord } from "../../claims/fence.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional, text } from "../../contract/fields.ts";
import { SYNC_CODES } from "../../landing/sync.ts";
import { defaultTarget } from "../../sessions/starting-point.ts";
import { MODEL_POLICIES } from "../../tasks/attempt.ts";
import { fetchUpstream, REVIEW_BRANCH } from "../../tasks/base.ts";
import { Dispatched, dispatchTask } from "../../tasks/dispatch.ts";
import { requireNoRestriction } from "../../tasks/health/gate.ts";
import { plannedTask, requireSound } from "../../tasks/plan/plan.ts";
import { activeSessionOf } from "../../tasks/task-session.ts";
import { asCoordinator, COORDINATOR_CODES, task } from "./shared.ts";

export const command = defineCommand({
  summary: "Hand a task to a worker that you start yourself",
  description:
    "It creates the task's session, claims its scope, freezes its plan and prints the packet to give the worker. A retry goes on in the same session.",
  effect: "write",
  input: {
    task,
    target: text(
      "branch",
      `The branch to build and land on, such as ${REVIEW_BRANCH}. Default: that of its session, else the repository's`,
    ),
    offline: flag("Do not fetch the target's upstream first"),
    model: text("name", "The model to ask for. Default: the task's"),
    model_policy: optional(
      v.picklist(MODEL_POLICIES, `must be one of ${MODEL_POLICIES.join(", ")}`),
      "Default: ROUTED with a model, STANDARD without",
    ),
    idempotency_key: text("key", "A repeat with the same key returns the same packet"),
  },
  positional: "task",
  result: Dispatched,
  codes: [
    ...COORDINATOR_CODES,
    "INVALID_PLAN",
    "TASK_NOT_READY",
    "RESOURCE_CLAIM_CONFLICT",
    "CONTEXT_MISMATCH",
    "FETCH_FAILED",
    "INVALID_BRANCH",
    "INVALID_WORKTREE",
    "SETUP_FAILED",
    ...SYNC_CODES,
  ],
  run: (ctx, input) =>
    asCoordinator(ctx, input.task, async (repo, plan, record) => {
      const planned = plannedTask(requireSound(plan), record.task);
      await requireNoRestriction(repo, plan.layout.config);
      const { target } = await defaultTarget(
        repo,
        plan.layout,
        input.target ?? (await activeSessionOf(repo, record))?.target,
      );
      const offline = ["task", "dispatch", taskWord(record.task), `--target=${target}`, "--offline"];
      const upstream =
        input.offline || record.state !== "queued" ? null : await fetchUpstream(repo, plan.layout, target, offline);
      const { model, model_policy: policy, idempotency_key: idempotencyKey } = input;
      return dispatchTask(repo, plan, planned, { target, upstream, model, policy, idempotencyKey });
    }),
  view: ({ packet }) => [{ verbatim: packet }],
});
