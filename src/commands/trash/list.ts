import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { paged, Strings } from "../../contract/fields.ts";
import { LIMITS } from "../../contract/limits.ts";
import { note } from "../../contract/view.ts";
import { some } from "../../contract/wording.ts";
import { SessionRecord, toRecord } from "../../ownership/session.ts";
import { sessionById } from "../../ownership/session-table.ts";
import { keptPaths, keptWorktree } from "../../sessions/trash-entry.ts";
import { pageOfTrash } from "../../sessions/trash-table.ts";
import { pageOf, paging } from "../shared/inputs.ts";
import { withRepo } from "../shared/repository.ts";
import { moreNote, stateCell } from "../shared/views.ts";

const Entry = v.object({
  ...SessionRecord.entries,
  retired_at: v.string(),
  head: v.nullable(v.string()),
  path: v.nullable(v.string()),
  kept: Strings,
  slimmed: v.boolean(),
});

export const command = defineCommand({
  summary: "List the sessions that can be restored",
  effect: "read",
  input: paging(LIMITS.listed_sessions),
  result: v.object({ entries: v.array(Entry), ...paged }),
  codes: [],
  run: (ctx, input) =>
    withRepo(ctx, ({ store }) =>
      store.read(async (reader) => {
        const { rows, ...page } = await pageOfTrash(reader, pageOf(input, LIMITS.listed_sessions));
        const entries = [];
        for (const { session_id, retired_at, slimmed, contents } of rows) {
          const session = await sessionById(reader, session_id);
          if (session)
            entries.push({
              ...toRecord(session),
              retired_at,
              head: contents.tip,
              path: contents.has_files ? keptWorktree(session) : null,
              kept: keptPaths(contents),
              slimmed,
            });
        }
        return { entries, ...page };
      }),
    ),
  view: ({ entries, ...page }) => [
    entries.length === 0 && note("The trash is empty."),
    {
      columns: ["branch", "state", "retired", "session", "ignored files"],
      rows: entries.map((entry) => [
        entry.branch,
        stateCell(entry),
        { time: entry.retired_at },
        entry.session_id,
        some(entry.kept),
      ]),
    },
    moreNote(entries.length, page),
  ],
});
