import * as v from "valibot";
import { CONFINED_HOOKS } from "../../changes/confined-hooks.ts";
import { defineCommand } from "../../contract/command.ts";
import { optional, required, Text } from "../../contract/fields.ts";
import { readConfigFor } from "../../ownership/layout.ts";
import { SELECTION_CODES, selectSession } from "../../ownership/select.ts";
import { runHookConfined } from "../../sandbox/confined-hook.ts";
import { SANDBOX_CODES } from "../../sandbox/probe.ts";
import { sessionVariables } from "../../workspace/user-command.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Run one of your Git hooks in the session's sandbox",
  description: "`commit` and `push` make Git call this in a session that has been sandboxed.",
  effect: "write",
  input: {
    hook: required(v.picklist(CONFINED_HOOKS), "The hook"),
    args: optional(v.array(Text), "Its arguments, after `--`", { flag: "", value: "args" }),
  },
  positional: "hook",
  trailing: "args",
  needsTerminal: true,
  result: v.object({ exit_code: v.number() }),
  codes: [...SELECTION_CODES, ...SANDBOX_CODES, "NESTED_REPOSITORY"],
  run: (ctx, { hook, args = [] }) =>
    withRepoAsItIs(ctx, async (repo) => {
      const session = await selectSession(repo, undefined);
      return {
        exit_code: await runHookConfined(repo, session, {
          hook,
          args,
          config: await readConfigFor(repo, session),
          variables: sessionVariables(session),
        }),
      };
    }),
  exitStatus: ({ exit_code }) => exit_code,
  view: () => [],
});
