import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, paged } from "../../contract/fields.ts";
import { LIMITS } from "../../contract/limits.ts";
import { note, toned } from "../../contract/view.ts";
import { shortSha } from "../../contract/wording.ts";
import { liveEntries } from "../../landing/queue-locks.ts";
import { ENTRY_STATES, pageOfEntries, type QueueEntry } from "../../landing/queue-table.ts";
import { pageOf, paging } from "../shared/inputs.ts";
import { withRepo } from "../shared/repository.ts";
import { moreNote } from "../shared/views.ts";

const Entry = v.object({
  entry_id: v.string(),
  session_id: v.string(),
  branch: v.string(),
  target: v.string(),
  commit_sha: v.string(),
  method: v.picklist(["merge", "squash", "take-in"]),
  state: v.picklist(ENTRY_STATES),
  landed_sha: v.nullable(v.string()),
  code: v.nullable(v.string()),
  created_at: v.string(),
  updated_at: v.string(),
});

function describe({ outcome, message, ...entry }: QueueEntry): v.InferOutput<typeof Entry> {
  return {
    ...entry,
    landed_sha: outcome && "landed_sha" in outcome ? outcome.landed_sha : null,
    code: outcome && "code" in outcome ? outcome.code : null,
  };
}

const TONES = { waiting: "warn", checking: "warn", landed: "good", failed: "bad", withdrawn: "dim" } as const;

export const command = defineCommand({
  summary: "List the landings that are waiting or being checked",
  effect: "read",
  input: { all: flag("Include finished ones, newest first", { alias: "history" }), ...paging(LIMITS.status_rows) },
  result: v.object({ entries: v.array(Entry), ...paged }),
  codes: [],
  run: (ctx, input) =>
    withRepo(ctx, (repo) =>
      repo.store.read(async (reader) => {
        const { limit, offset } = pageOf(input, LIMITS.status_rows);
        const { live, dead } = await liveEntries(repo, reader);
        if (!input.all)
          return {
            entries: live.slice(offset, offset + limit).map(describe),
            total: live.length,
            truncated: offset + limit < live.length,
          };
        const { rows, ...page } = await pageOfEntries(reader, { limit, offset });
        const gone = new Set(dead.map(({ entry_id }) => entry_id));
        return {
          entries: rows.map((entry) => describe(gone.has(entry.entry_id) ? { ...entry, state: "withdrawn" } : entry)),
          ...page,
        };
      }),
    ),
  view: ({ entries, ...page }) => [
    entries.length === 0 && note("The queue is empty."),
    {
      columns: ["branch", "target", "commit", "state", "queued", "result"],
      rows: entries.map((entry) => [
        entry.branch,
        entry.target,
        shortSha(entry.commit_sha),
        toned(TONES[entry.state], entry.state),
        { time: entry.created_at },
        entry.code ?? (entry.landed_sha && shortSha(entry.landed_sha)),
      ]),
    },
    moreNote(entries.length, page),
  ],
});
