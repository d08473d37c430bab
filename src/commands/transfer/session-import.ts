import { defineCommand } from "../../contract/command.ts";
import { flag, text } from "../../contract/fields.ts";
import type { NextAction } from "../../contract/refusal.ts";
import { done, line } from "../../contract/view.ts";
import { requireGitVersion } from "../../git/version.ts";
import { type Standing, wayOn } from "../../tasks/transition.ts";
import { ImportedSession, importSession } from "../../transfer/session-import.ts";
import { planImport } from "../../transfer/session-import-plan.ts";
import { withRepo, withStoreMade } from "../shared/repository.ts";
import { sessionFields } from "../shared/views.ts";
import { bundle, IMPORT_CODES, orImportAgain, routeLines } from "./shared.ts";

function taskWayOn(task: Standing): NextAction {
  const action = wayOn(task);
  return { ...action, why: `The task ${task.task} arrived as ${task.state}. ${action.why}` };
}

export const command = defineCommand({
  summary: "Make a session from a bundle, with the same HEAD, index and files",
  description: "All or nothing. Nothing in the bundle is run, so `setup` is left for `session setup`.",
  effect: "write",
  input: {
    bundle,
    branch: text("branch", "Another name for its branch"),
    target: text("branch", "Another branch for it to land on"),
    without_task: flag("Import a task's work as an ordinary session"),
  },
  positional: "bundle",
  result: ImportedSession,
  codes: [
    ...IMPORT_CODES,
    "INVALID_BASE_REF",
    "INVALID_BRANCH",
    "INVALID_WORKTREE",
    "BRANCH_ALREADY_EXISTS",
    "WORKTREE_ALREADY_EXISTS",
    "PROTECTED_BRANCH",
    "RESOURCE_CLAIM_CONFLICT",
    "CONTRADICTORY_CLAIM",
    "NOT_COORDINATOR",
    "INVALID_TASK_STATE",
  ],
  run: (ctx, input) =>
    withRepo(ctx, async (found, opened) => {
      if (opened.foundVersion === 0) await requireGitVersion(found);
      const plan = await planImport(found, input);
      return withStoreMade(found, opened, (repo) => importSession(repo, plan));
    }).catch(orImportAgain("session", input.bundle)),
  view: (session) => [
    done(`Imported a session on ${session.branch}`),
    sessionFields(session),
    line(),
    session.setup !== "done" && {
      commands: [{ why: "Set its worktree up, if you trust the bundle", argv: ["session", "setup", session.branch] }],
    },
    // A task's session takes no edit until the task is dispatched again.
    ...(session.task ? [{ commands: [taskWayOn(session.task)] }] : routeLines(session.routes)),
  ],
});
