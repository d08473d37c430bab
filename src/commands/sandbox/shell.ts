import path from "node:path";
import { defineCommand } from "../../contract/command.ts";
import { findProgram } from "../../host/programs.ts";
import { SANDBOX_OPTIONS } from "../../sandbox/policy.ts";
import { Ran } from "../../sandbox/run.ts";
import { session } from "../shared/inputs.ts";
import { LAUNCH_CODES, launchInSession } from "./launch.ts";

export const command = defineCommand({
  summary: "Open a shell in the session's sandbox",
  description: "It is your $SHELL, without your start-up files.",
  effect: "write",
  input: { session, ...SANDBOX_OPTIONS },
  positional: "session",
  needsTerminal: true,
  result: Ran,
  codes: LAUNCH_CODES,
  run: (ctx, input) => {
    const shell = findProgram(ctx, ctx.env.SHELL || "sh") ?? "sh";
    return launchInSession(
      ctx,
      { ...input, tools: [shell, ...(input.tools ?? [])] },
      { argv: [path.basename(shell)], isShell: true },
    );
  },
  exitStatus: ({ exit_code }) => exit_code,
  view: () => [],
});
