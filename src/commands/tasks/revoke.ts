import { defineCommand } from "../../contract/command.ts";
import { text } from "../../contract/fields.ts";
import { revokeTask } from "../../tasks/lease.ts";
import { requireWorkerOrCoordinator } from "../../tasks/roles.ts";
import { readSite } from "../../tasks/site.ts";
import { Standing, standingOf } from "../../tasks/transition.ts";
import { COORDINATOR_CODES, ownTask, withOwnTask } from "./shared.ts";
import { viewMove } from "./views.ts";

export const command = defineCommand({
  summary: "End a task's lease, keeping its work and claims",
  description: "From then on, that worker's reports, edits and commits are refused.",
  effect: "write",
  input: { task: ownTask, reason: text("text", "Why, for the next attempt to read") },
  positional: "task",
  result: Standing,
  codes: COORDINATOR_CODES,
  run: (ctx, { task, reason }) =>
    withOwnTask(ctx, task, async (repo, record) => {
      await requireWorkerOrCoordinator(repo, record.task);
      return standingOf(await revokeTask(repo, await readSite(repo), record, reason));
    }),
  view: (standing) => viewMove(standing, `Revoked epoch ${standing.attempt}`),
});
