import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { wholeNumber } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { heartbeat } from "../../tasks/lease.ts";
import { requireWorker } from "../../tasks/roles.ts";
import { Standing, standingOf } from "../../tasks/transition.ts";
import { ownTask, withOwnTask } from "./shared.ts";

export const command = defineCommand({
  summary: "As the worker: renew the lease",
  effect: "write",
  input: { task: ownTask, epoch: wholeNumber(0, "Refuse unless this is the current epoch") },
  positional: "task",
  result: v.object({ ...Standing.entries, expires_at: v.string() }),
  codes: ["NO_MATCH", "NOT_WORKER", "STALE_EPOCH"],
  run: (ctx, input) =>
    withOwnTask(ctx, input.task, async (repo, record) => {
      await requireWorker(repo, record, "NOT_WORKER");
      return { ...standingOf(record), expires_at: await heartbeat(repo, record, input.epoch) };
    }),
  view: ({ task, expires_at }) => [done(`The lease on ${task} lasts until ${expires_at}`)],
});
