import { defineCommand } from "../../contract/command.ts";
import { Name, required } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { ENTRY_CODES } from "../../ownership/presence.ts";
import { callingConversation } from "../../tasks/caller.ts";
import { requireWorker } from "../../tasks/roles.ts";
import { readSite } from "../../tasks/site.ts";
import { Started, startTask } from "../../tasks/start.ts";
import { ownTask, withOwnTask } from "./shared.ts";

export const command = defineCommand({
  summary: "As the worker: acknowledge the packet and take the lease",
  effect: "write",
  input: { task: ownTask, context_sha256: required(Name, "The hash that the packet gives", { value: "hash" }) },
  positional: "task",
  result: Started,
  codes: [
    "NO_MATCH",
    "INVALID_TASK_STATE",
    "CONTEXT_MISMATCH",
    "INPUT_CHANGED",
    "LEASE_CONFLICT",
    "BRANCH_MISMATCH",
    "INVALID_BASE_REF",
    ...ENTRY_CODES,
  ],
  run: (ctx, input) =>
    withOwnTask(ctx, input.task, async (repo, record) => {
      await requireWorker(repo, record, "CONTEXT_MISMATCH");
      return startTask(repo, await readSite(repo), record, input.context_sha256, callingConversation(repo.env));
    }),
  view: ({ task, fencing_epoch }) => [done(`Started ${task}, with epoch ${fencing_epoch}`)],
});
