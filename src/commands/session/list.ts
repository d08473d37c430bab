import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, paged } from "../../contract/fields.ts";
import { LIMITS } from "../../contract/limits.ts";
import { note } from "../../contract/view.ts";
import { SessionRecord, toRecord } from "../../ownership/session.ts";
import { pageOfSessions } from "../../ownership/session-table.ts";
import { pageOf, paging } from "../shared/inputs.ts";
import { withRepo } from "../shared/repository.ts";
import { moreNote, stateCell } from "../shared/views.ts";

export const command = defineCommand({
  summary: "List the open sessions, or all that there have been",
  effect: "read",
  input: {
    all: flag("Include closed and discarded sessions", { alias: "history" }),
    ...paging(LIMITS.listed_sessions),
  },
  result: v.object({ sessions: v.array(SessionRecord), ...paged }),
  codes: [],
  run: (ctx, input) =>
    withRepo(ctx, async ({ store }) => {
      const { rows, ...page } = await store.read((reader) =>
        pageOfSessions(reader, input.all ?? false, pageOf(input, LIMITS.listed_sessions)),
      );
      return { sessions: rows.map(toRecord), ...page };
    }),
  view: ({ sessions, ...page }) => [
    sessions.length === 0 && note("No sessions."),
    {
      columns: ["branch", "state", "label", "session"],
      rows: sessions.map((session) => [session.branch, stateCell(session), session.label, session.session_id]),
    },
    moreNote(sessions.length, page),
  ],
});
