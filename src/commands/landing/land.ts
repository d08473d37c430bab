import { leaseOf } from "../../claims/lease-table.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, text } from "../../contract/fields.ts";
import { done, note } from "../../contract/view.ts";
import { count, shortSha } from "../../contract/wording.ts";
import { Landing, landSession } from "../../landing/land.ts";
import { HEAD_CODES } from "../../ownership/guard.ts";
import { WORKTREE_CODES } from "../../ownership/presence.ts";
import { callersLease, requireCoordinator } from "../../tasks/roles.ts";
import { session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Merge a session into its target through the queue, then close it",
  description:
    "The configured `verify` runs on exactly the merged tree, for all waiting landings at once. The target moves only if it passes. A task's session lands only once it is accepted.",
  effect: "write",
  input: {
    session,
    squash: flag("Land it as one commit"),
    message: text("text", "The message of the merge or squash commit", { short: "m" }),
    keep: flag("Leave the session open, with its claims"),
    push: flag("Then push the target to its remote"),
  },
  positional: "session",
  result: Landing,
  codes: [
    ...WORKTREE_CODES,
    ...HEAD_CODES,
    "INVALID_BASE_REF",
    "INVALID_COMMIT_MESSAGE",
    "DIRTY_WORKTREE",
    "RESOURCE_CLAIM_CONFLICT",
    "LAND_CONFLICT",
    "VERIFY_FAILED",
    "TARGET_DIRTY",
    "INVALID_REMOTE",
    "PUSH_FAILED",
    "NOT_COORDINATOR",
    "INVALID_TASK_STATE",
  ],
  run: (ctx, input) =>
    withSession(ctx, input.session, async (repo, selected) => {
      const lease = await leaseOf(repo.store, selected.session_id);
      if (lease || (await callersLease(repo))) await requireCoordinator(repo);
      return lease
        ? (await import("../../tasks/land.ts")).landTask(repo, lease.task, selected, input)
        : landSession(repo, selected, input);
    }),
  view: ({ branch, target, landed_sha, verified, batch_size, idempotent, closed, pushed }) => {
    const company = batch_size > 1 ? ` with ${count(batch_size - 1, "other")}` : "";
    return [
      idempotent
        ? note(`${target} already has ${branch}.`)
        : done(
            `Landed ${branch} on ${target} at ${shortSha(landed_sha)}${verified ? `, verified${company}` : " (no verify ran)"}`,
          ),
      pushed && done(`Pushed ${target}`),
      closed && note("The session is closed."),
    ];
  },
});
