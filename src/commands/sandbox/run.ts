import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional, Text } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { SANDBOX_OPTIONS } from "../../sandbox/policy.ts";
import { Ran } from "../../sandbox/run.ts";
import { session } from "../shared/inputs.ts";
import { LAUNCH_CODES, launchInSession } from "./launch.ts";

export const command = defineCommand({
  summary: "Run a command in a sandbox that holds only the session's worktree",
  description:
    "What follows `--` reaches the program untouched, and Hedgerow exits as it did. Commits made inside are checked against the claims and brought out.",
  effect: "write",
  input: {
    argv: optional(v.array(Text), "The command, after `--`", { flag: "", value: "command" }),
    session,
    ...SANDBOX_OPTIONS,
    capture: flag("Return the ends of its output instead of showing it. --json implies this"),
  },
  trailing: "argv",
  needsTerminal: true,
  whenJson: { capture: true },
  result: Ran,
  codes: LAUNCH_CODES,
  run: (ctx, { argv = [], capture, ...input }) => {
    if (!argv[0]) throw new Refusal("MISSING_ARGUMENT", "Give the command after `--`");
    return launchInSession(ctx, input, { argv, capture });
  },
  exitStatus: ({ exit_code }) => exit_code,
  view: ({ stdout, stderr }) => [stdout, stderr].map((verbatim) => verbatim !== "" && { verbatim }),
});
