import { defineCommand } from "../../contract/command.ts";
import { text } from "../../contract/fields.ts";
import { done, note } from "../../contract/view.ts";
import { Restored, restoreSession } from "../../sessions/restore.ts";
import { namedSession } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";
import { sessionFields } from "../shared/views.ts";

export const command = defineCommand({
  summary: "Bring a closed or discarded session back from the trash",
  description: "The branch, index, files and ignored files come back, with every claim that is still free.",
  effect: "write",
  input: {
    session: namedSession,
    branch: text("branch", "Use another name, when the old one is taken"),
    worktree: text("path", "Use another place, or say where a lost worktree now is"),
  },
  positional: "session",
  result: Restored,
  codes: [
    "INVALID_SESSION_ID",
    "SESSION_NOT_FOUND",
    "NOT_IN_TRASH",
    "INVALID_BRANCH",
    "BRANCH_ALREADY_EXISTS",
    "INVALID_WORKTREE",
    "PROTECTED_WORKTREE",
    "WORKTREE_ALREADY_EXISTS",
    "MISSING_WORKTREE",
    "REPOSITORY_MISMATCH",
  ],
  run: (ctx, input) => withSession(ctx, input.session, (repo, selected) => restoreSession(repo, selected, input)),
  view: (restored) => [
    restored.idempotent ? note(`${restored.branch} is already active.`) : done(`Restored ${restored.branch}`),
    sessionFields(restored),
  ],
});
