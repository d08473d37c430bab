import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { requireActive, SELECTION_CODES } from "../../ownership/select.ts";
import { sessionVariables } from "../../workspace/user-command.ts";
import { session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Print a session's variables, such as its port",
  description: 'Load them with `eval "$(hedgerow session env)"`. The session may use ten ports, from HEDGEROW_PORT up.',
  effect: "read",
  input: { session },
  positional: "session",
  result: v.object({ env: v.record(v.string(), v.string()) }),
  codes: [...SELECTION_CODES, "SESSION_NOT_ACTIVE"],
  run: (ctx, input) =>
    withSession(ctx, input.session, async (_repo, selected) => ({ env: sessionVariables(requireActive(selected)) })),
  view: ({ env }) => [{ exports: env }],
});
