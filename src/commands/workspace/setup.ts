import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { Strings } from "../../contract/fields.ts";
import { done, note } from "../../contract/view.ts";
import { readConfigFor } from "../../ownership/layout.ts";
import { enterWorktree, WORKTREE_CODES } from "../../ownership/presence.ts";
import { SessionRecord, toRecord } from "../../ownership/session.ts";
import { setUp } from "../../workspace/setup.ts";
import { session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Copy the included files that are missing, and run `setup` again",
  effect: "write",
  input: { session },
  positional: "session",
  result: v.object({ ...SessionRecord.entries, included: Strings, command_run: v.nullable(v.string()) }),
  codes: [...WORKTREE_CODES, "SETUP_FAILED", "WORKTREE_IN_USE"],
  run: (ctx, input) =>
    withSession(ctx, input.session, async (repo, selected) => {
      const config = await readConfigFor(repo, selected);
      const { session, included } = await setUp(enterWorktree(repo, selected), selected, config);
      return { ...toRecord(session), included, command_run: config.setup ?? null };
    }),
  view: ({ branch, included, command_run }) => [
    command_run ? done(`Set up ${branch}`) : note("hedgerow.json names no setup command."),
    { heading: "Copied", items: included },
  ],
});
