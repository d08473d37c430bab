import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { note } from "../../contract/view.ts";
import { measureRecords } from "../../records/size.ts";
import { openExistingRecords, root } from "./open.ts";

const Row = v.object({
  folder: v.string(),
  files: v.number(),
  bytes: v.number(),
  last_7_days: v.number(),
  last_30_days: v.number(),
  oldest: v.nullable(v.string()),
  newest: v.nullable(v.string()),
});

export const command = defineCommand({
  summary: "Show how large and how recent each folder of records is",
  effect: "read",
  input: { root },
  result: v.object({ folders: v.array(Row) }),
  codes: ["NO_FOLDER"],
  run: async (ctx, input) => ({ folders: measureRecords(await openExistingRecords(ctx, input), ctx.now()) }),
  view: ({ folders }) => [
    folders.length === 0 && note("There are no folders of records."),
    {
      columns: ["folder", "files", "bytes", "7 days", "30 days", "oldest", "newest"],
      rows: folders.map((row) => [
        row.folder,
        row.files,
        row.bytes.toLocaleString("en"),
        row.last_7_days,
        row.last_30_days,
        row.oldest,
        row.newest,
      ]),
    },
  ],
});
