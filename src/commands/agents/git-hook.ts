import * as v from "valibot";
import { FENCE_CODES } from "../../claims/fence.ts";
import { defineCommand } from "../../contract/command.ts";
import { optional, required, Strings } from "../../contract/fields.ts";
import { checkCommit, checkPush } from "../../hooks/git-hook.ts";
import { GUARD_CODES } from "../../ownership/guard.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Hold a plain `git commit` or `git push` to the claims",
  description:
    "`init --git-hooks` makes Git call this. In a session it takes the claims that are free; elsewhere it refuses to commit what a session is writing.",
  effect: "write",
  input: {
    hook: required(v.picklist(["pre-commit", "pre-push"], "must be pre-commit or pre-push"), "The hook"),
    updates: optional(v.string(), "For pre-push, the lines that Git gives it. Default: standard input", {
      value: "lines",
    }),
  },
  positional: "hook",
  stdin: "updates",
  result: v.object({ resources: Strings }),
  codes: [...GUARD_CODES, ...FENCE_CODES, "RESOURCE_CLAIM_CONFLICT", "INVALID_HOOK_EVENT"],
  run: (ctx, { hook, updates = "" }) =>
    withRepoAsItIs(ctx, async (repo) => ({
      resources: await (hook === "pre-commit" ? checkCommit(repo) : checkPush(repo, updates)),
    })),
  view: () => [],
});
