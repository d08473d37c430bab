import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { optional, Strings, text } from "../../contract/fields.ts";
import { exactlyOne } from "../../contract/input.ts";
import { done, note } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { namedSession } from "../../ownership/select.ts";
import { purge } from "../../sessions/purge.ts";
import { notInTrash } from "../../sessions/restore.ts";
import { keptFromSandbox } from "../../sessions/sandbox-refs.ts";
import { retiredBy } from "../../sessions/trash-table.ts";
import { keptRefsView } from "../session/views.ts";
import { withRepo } from "../shared/repository.ts";

const DAY_MS = 86_400_000;

export const command = defineCommand({
  summary: "Delete trash entries for good",
  description:
    "The only permanent deletion. The session's record and log stay, and so does work from its sandbox that is on no branch.",
  effect: "destructive",
  input: {
    session: text("session", "A session's id or branch"),
    older_than: optional(
      v.pipe(v.number("must be a number of days"), v.minValue(0, "must be 0 or more")),
      "Every entry retired at least this long ago",
      { value: "days" },
    ),
  },
  positional: "session",
  result: v.object({
    purged: v.array(v.object({ session_id: v.string(), branch: v.string(), kept_refs: Strings })),
    idempotent: v.boolean(),
  }),
  codes: ["INVALID_SESSION_ID", "SESSION_NOT_FOUND", "NOT_IN_TRASH"],
  run: (ctx, input) => {
    exactlyOne({ "a session": input.session, "--older-than": input.older_than });
    return withRepo(ctx, async (repo) => {
      const cutoff = new Date(Math.max(0, ctx.now().getTime() - (input.older_than ?? 0) * DAY_MS)).toISOString();
      const purged = [];
      for (const selector of input.session === undefined ? await retiredBy(repo.store, cutoff) : [input.session]) {
        const session = await namedSession(repo.store, selector);
        if (input.session !== undefined && session.state !== "closed") throw notInTrash(session);
        if (await purge(repo, session, input.session === undefined ? cutoff : undefined))
          purged.push({
            session_id: session.session_id,
            branch: session.branch,
            kept_refs: await keptFromSandbox(repo, session),
          });
      }
      return { purged, idempotent: purged.length === 0 };
    });
  },
  view: ({ purged }) => [
    purged.length === 0 ? note("Nothing to purge.") : done(`Purged ${count(purged.length, "entry", "entries")}`),
    { rows: purged.map(({ branch, session_id }) => [branch, session_id]) },
    keptRefsView(purged.flatMap(({ kept_refs }) => kept_refs)),
  ],
});
