import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, Strings, wholeNumber } from "../../contract/fields.ts";
import { done, note } from "../../contract/view.ts";
import { count, some } from "../../contract/wording.ts";
import { pruneTmp } from "../../records/prune.ts";
import { mayBeMovedBundle } from "../../transfer/moved.ts";
import { openExistingRecords, root } from "./open.ts";

const DEFAULT_DAYS = 14;

export const command = defineCommand({
  summary: "List or delete what is old in .hedgerow/tmp",
  description: "Agents' live state and the bundle of a moved session are never offered. No link is followed.",
  effect: "destructive",
  input: {
    older_than: wholeNumber(0, `How long nothing in it may have changed. Default: ${DEFAULT_DAYS}`, "days"),
    write: flag("Delete them. Without it, they are only listed"),
    root,
  },
  result: v.object({
    older_than: v.number(),
    deleted: v.boolean(),
    candidates: v.array(v.object({ paths: Strings, files: v.number(), bytes: v.number(), newest: v.string() })),
  }),
  codes: ["NO_FOLDER"],
  run: async (ctx, input) => {
    const { older_than: days = DEFAULT_DAYS, write = false } = input;
    const pruning = { now: ctx.now(), days, write, spares: (file: string) => mayBeMovedBundle(ctx, file) };
    return {
      older_than: days,
      deleted: write,
      candidates: await pruneTmp(await openExistingRecords(ctx, input), pruning),
    };
  },
  view: ({ older_than, deleted, candidates }) => {
    if (candidates.length === 0)
      return [done(`Nothing in .hedgerow/tmp that may go is older than ${count(older_than, "day")}`)];
    const files = count(
      candidates.reduce((sum, candidate) => sum + candidate.files, 0),
      "file",
    );
    return [
      {
        columns: ["path", "files", "bytes", "newest"],
        rows: candidates.map((unit) => [some(unit.paths), unit.files, unit.bytes.toLocaleString("en"), unit.newest]),
      },
      deleted ? done(`Deleted these, with ${files}`) : note(`Add --write to delete these, with ${files}.`),
    ];
  },
});
