import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { line } from "../../contract/view.ts";
import { SELECTION_CODES } from "../../ownership/select.ts";
import { session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Print the id of the session that owns this worktree",
  effect: "read",
  input: { session },
  result: v.object({ session_id: v.string() }),
  codes: SELECTION_CODES,
  run: (ctx, input) => withSession(ctx, input.session, async (_repo, { session_id }) => ({ session_id })),
  view: ({ session_id }) => [line(session_id)],
});
