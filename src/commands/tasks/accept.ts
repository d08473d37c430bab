import path from "node:path";
import { defineCommand } from "../../contract/command.ts";
import { paths } from "../../contract/fields.ts";
import { Audited, auditTask } from "../../tasks/audit/audit.ts";
import { asCoordinator, COORDINATOR_CODES, task } from "./shared.ts";
import { viewAudit, viewChecks } from "./views.ts";

export const command = defineCommand({
  summary: "Audit a reported task afresh, and accept it if it passes",
  description: "Then `land` its branch, or let `run` do that.",
  effect: "write",
  input: {
    task,
    owner_edits: paths("owner-edit", "A file or folder in the main checkout that you changed yourself, from its root"),
  },
  positional: "task",
  result: Audited,
  codes: [...COORDINATOR_CODES, "AUDIT_FAILED"],
  run: (ctx, { task, owner_edits = [] }) =>
    asCoordinator(ctx, task, (repo, plan, record) => {
      const { root } = plan.records;
      const ownerEdits = owner_edits.map((typed) => path.relative(root, path.resolve(root, typed)) || ".");
      return auditTask(repo, plan, record, { accept: true, ownerEdits });
    }),
  view: (audited) => [...viewAudit(audited), { commands: [{ why: "Land it", argv: ["land", audited.branch] }] }],
  viewFaults: viewChecks,
});
