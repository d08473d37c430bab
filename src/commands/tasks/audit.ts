import { defineCommand } from "../../contract/command.ts";
import { Audited, auditTask } from "../../tasks/audit/audit.ts";
import { asCoordinator, COORDINATOR_CODES, task } from "./shared.ts";
import { viewAudit, viewChecks } from "./views.ts";

export const command = defineCommand({
  summary: "Run the ten checks on a reported task, without accepting it",
  description: "A defect that the worker can mend sends the task to correction, and any other to blocked.",
  effect: "write",
  input: { task },
  positional: "task",
  result: Audited,
  codes: [...COORDINATOR_CODES, "AUDIT_FAILED"],
  run: (ctx, input) =>
    asCoordinator(ctx, input.task, (repo, plan, record) => auditTask(repo, plan, record, { accept: false })),
  view: viewAudit,
  viewFaults: viewChecks,
});
