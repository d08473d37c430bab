import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { Strings, text } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { namedSession } from "../../ownership/select.ts";
import { slimEach } from "../../sessions/slim.ts";
import { notYetSlimmed } from "../../sessions/trash-table.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Drop from the trash what a restore can refill",
  description:
    "This runs by itself after a close or discard, and for several at once where each would free little. It deletes only files that equal the pinned commit's, and disposable folders.",
  effect: "write",
  input: { session: text("session", "A session's id or branch. Default: every entry") },
  positional: "session",
  result: v.object({ slimmed: Strings }),
  codes: ["INVALID_SESSION_ID", "SESSION_NOT_FOUND"],
  run: (ctx, input) =>
    withRepoAsItIs(ctx, async (repo) => {
      const ids =
        input.session === undefined
          ? await notYetSlimmed(repo.store)
          : [(await namedSession(repo.store, input.session)).session_id];
      return { slimmed: await slimEach(repo, ids) };
    }),
  view: ({ slimmed }) => [done(`Slimmed ${count(slimmed.length, "entry", "entries")}`)],
});
