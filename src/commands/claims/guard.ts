import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { paths, text } from "../../contract/fields.ts";
import { allOrNone } from "../../contract/input.ts";
import { done } from "../../contract/view.ts";
import { session } from "../shared/inputs.ts";
import { Access, Allowed, authorize, guard, VERDICT_CODES } from "./verdict.ts";

export const command = defineCommand({
  summary: "Check that Git and the store agree on who owns this worktree",
  effect: "read",
  input: {
    session,
    operation: text("operation", "Also check the claims, as `authorize` does"),
    resources: paths("resource", "A path for --operation"),
  },
  result: v.object({ ...Allowed.entries, ...v.partial(Access).entries }),
  codes: VERDICT_CODES,
  run: (ctx, { operation, ...input }) => {
    if (operation !== undefined) return authorize(ctx, { operation, ...input });
    allOrNone({ "--operation": operation, "--resource": input.resources });
    return guard(ctx, input.session);
  },
  view: ({ branch, operation }) => [
    done(operation ? `${branch} may ${operation}` : `This is the worktree of ${branch}`),
  ],
});
