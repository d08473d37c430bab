import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { shortSha } from "../../contract/wording.ts";
import { pullRecords } from "../../records/backup/pull.ts";
import { withBackup } from "../../records/backup/store.ts";
import { regenerateIndex } from "../../tasks/board/index-page.ts";
import { BACKUP_CODES, summary, viewSummary } from "./backup.ts";
import { openRecords, root, underRoot } from "./open.ts";

export const command = defineCommand({
  summary: "Merge the records that other machines have pushed",
  description: "No local change is overwritten. If both sides changed the same lines, it refuses and changes nothing.",
  effect: "write",
  input: { keep_both: flag("On a conflict, keep the local file and save the other version beside it"), root },
  result: v.object({
    commit: v.string(),
    ...summary,
    kept_both: v.array(v.object({ path: v.string(), theirs: v.nullable(v.string()) })),
  }),
  codes: [...BACKUP_CODES, "NO_REMOTE_RECORDS", "RECORDS_CONFLICT"],
  run: async (ctx, input) => {
    const records = await openRecords(ctx, input);
    const generated = new Map([["tasks/index.md", () => regenerateIndex(records)]]);
    const pulling = { keepBoth: input.keep_both ?? false, generated };
    return withBackup(ctx, records, (backup) => pullRecords(backup, pulling)).catch(underRoot(input));
  },
  view: ({ commit, kept_both, ...files }) => [
    done(`The records are up to date with ${shortSha(commit)}`),
    ...viewSummary(files),
    {
      heading: "to merge by hand",
      items: kept_both.map(
        ({ path, theirs }) => `${path}${theirs ? ` and ${theirs}` : ", which the other side removed"}`,
      ),
    },
  ],
});
