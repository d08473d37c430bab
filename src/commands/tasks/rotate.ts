import { defineCommand } from "../../contract/command.ts";
import { text } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { done, fields } from "../../contract/view.ts";
import { ENTRY_CODES } from "../../ownership/presence.ts";
import { callingConversation } from "../../tasks/caller.ts";
import { Rotated, rotateCoordinator, rotateWorker, takeOverAction } from "../../tasks/health/rotation.ts";
import { readPlan } from "../../tasks/plan/plan.ts";
import { callersLease, requireCoordinator, requireWorkerOrCoordinator } from "../../tasks/roles.ts";
import { readSite, siteOf } from "../../tasks/site.ts";
import { knownAttempt, taskRows } from "../../tasks/task-table.ts";
import { requireState } from "../../tasks/transition.ts";
import { withStoreMade } from "../shared/repository.ts";
import { COORDINATOR_CODES, findTask, withTasks } from "./shared.ts";

export const command = defineCommand({
  summary: "Write a goal file and a handoff note, so that a fresh conversation can take over",
  description: "For a task, it also ends the worker's lease. `task takeover` then lets one successor go on.",
  effect: "write",
  input: {
    task: text("task", "Whose worker hands over. Default: this worktree's, or else the calling coordinator itself"),
    note: text("text", "What the successor needs to know"),
  },
  positional: "task",
  result: Rotated,
  codes: [...COORDINATOR_CODES, ...ENTRY_CODES, "NO_SELF_IDENTITY"],
  run: (ctx, { task, note = "No note was left." }) =>
    withTasks(ctx, async (found, opened) => {
      const stem = task ?? (await callersLease(found))?.task;
      if (stem !== undefined) {
        const record = await findTask(found, stem);
        await requireWorkerOrCoordinator(found, record.task);
        requireState(record, "rotate");
        return rotateWorker(found, await readSite(found), await knownAttempt(found.store, record), note);
      }
      await requireCoordinator(found);
      const conversation = callingConversation(found.env);
      if (!conversation)
        throw new Refusal(
          "NO_SELF_IDENTITY",
          "This is not run from an agent's conversation, so name the task whose worker hands over",
        );
      const [plan, rows] = [await readPlan(found), await taskRows(found.store)];
      const open = [...plan.tasks.keys()].filter((name) => rows.get(name)?.state !== "accepted");
      return withStoreMade(found, opened, (repo) => rotateCoordinator(repo, siteOf(plan), conversation, open, note));
    }),
  view: ({ handover_id, title, goal_file, handoff_file }) => [
    done(`Ready to hand over: ${title}. End your turn`),
    fields({ goal: goal_file, handoff: handoff_file }),
    { commands: [takeOverAction(handover_id)] },
  ],
});
