import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { optional, text } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { fields, line, note, toned } from "../../contract/view.ts";
import { GATE_EVENTS, Gate } from "../../tasks/attempt.ts";
import { callersGate, passGate, recordGate } from "../../tasks/health/gate.ts";
import { ADVICE } from "../../tasks/health/judge.ts";
import { TaskState } from "../../tasks/lifecycle.ts";
import { callersLease } from "../../tasks/roles.ts";
import { readSite } from "../../tasks/site.ts";
import { attemptOf } from "../../tasks/task-table.ts";
import { standingOf, wayOn } from "../../tasks/transition.ts";
import { findTask, withTasks } from "./shared.ts";

export const command = defineCommand({
  summary: "Compare a conversation's age, compactions, tokens and cost with the health limits",
  effect: "write",
  input: {
    task: text("task", "Whose worker to measure. Default: this worktree's, or else the calling conversation itself"),
    event: optional(
      v.picklist(GATE_EVENTS, `must be one of ${GATE_EVENTS.join(", ")}`),
      "The occasion. Default: MATERIAL_TRANSITION",
    ),
  },
  positional: "task",
  result: v.object({
    task: v.nullable(v.string()),
    state: v.nullable(TaskState),
    attempt: v.nullable(v.number()),
    ...Gate.entries,
    advice: v.string(),
  }),
  codes: ["NO_MATCH", "INVALID_TASK_STATE"],
  run: (ctx, { task, event = "MATERIAL_TRANSITION" }) =>
    withTasks(ctx, async (repo) => {
      const { config } = await readSite(repo);
      const stem = task ?? (await callersLease(repo))?.task;
      if (stem === undefined) {
        const gate = await callersGate(repo, config, event);
        return { task: null, state: null, attempt: null, ...gate, advice: ADVICE[gate.status] };
      }
      const record = await findTask(repo, stem);
      const attempt = await attemptOf(repo.store, record);
      if (!attempt)
        throw new Refusal("INVALID_TASK_STATE", `The task ${record.task} has had no worker yet`, {
          next: [wayOn(record)],
        });
      // After the report, the record is evidence and no longer changes.
      const gate = await (record.state === "running" ? recordGate : passGate)(repo, config, attempt, event);
      return { ...standingOf(record), ...gate, advice: ADVICE[gate.status] };
    }),
  view: ({ status, reasons, reading, advice }) => [
    line(toned(status === "HEALTHY" ? "good" : status === "ROTATE_REQUIRED" ? "bad" : "warn", status), advice),
    ...reasons.map(note),
    fields(
      Object.fromEntries(
        Object.entries(reading).map(([name, value]) => [
          name,
          typeof value === "number" ? Number(value.toFixed(2)) : value,
        ]),
      ),
    ),
  ],
});
