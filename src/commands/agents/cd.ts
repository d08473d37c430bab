import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { text } from "../../contract/fields.ts";
import { findRepository } from "../../ownership/layout.ts";
import { enterWorktree, WORKTREE_CODES } from "../../ownership/presence.ts";
import { namedSession } from "../../ownership/select.ts";
import { withRepo } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Go to a session's worktree",
  description: "By itself it prints the path. With `shell-init` loaded, it changes the shell's folder.",
  effect: "read",
  input: { session: text("session", "A session's id or branch. Default: go to the main checkout") },
  positional: "session",
  result: v.object({ path: v.string() }),
  codes: WORKTREE_CODES,
  run: (ctx, input) =>
    withRepo(ctx, async (repo) => ({
      path:
        input.session === undefined
          ? (await findRepository(repo)).repository
          : enterWorktree(repo, await namedSession(repo.store, input.session)).cwd,
    })),
  view: ({ path }) => [{ verbatim: path }],
});
