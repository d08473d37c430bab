import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { Strings, warnings } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { shortSha } from "../../contract/wording.ts";
import { pushRecords } from "../../records/backup/push.ts";
import { withBackup } from "../../records/backup/store.ts";
import { BACKUP_CODES, summary, viewSummary } from "./backup.ts";
import { openRecords, root, underRoot } from "./open.ts";

export const command = defineCommand({
  summary: "Back the records up to their private remote",
  description: "New and changed files are scanned first. A credential or a file over 25 MB stops the whole push.",
  effect: "write",
  input: { root },
  result: v.object({
    commit: v.nullable(v.string()),
    committed: v.boolean(),
    pushed: v.boolean(),
    new_folders: Strings,
    ...summary,
    dropped: Strings,
    warnings,
  }),
  codes: [...BACKUP_CODES, "NESTED_REPOSITORY", "UNSAFE_PAYLOAD", "REMOTE_AHEAD"],
  run: async (ctx, input) => withBackup(ctx, await openRecords(ctx, input), pushRecords).catch(underRoot(input)),
  view: (result) => [
    done(result.pushed ? `Pushed the records as ${shortSha(result.commit ?? "")}` : "The backup is up to date"),
    { heading: "new folders", items: result.new_folders },
    ...viewSummary(result),
    { heading: "no longer backed up, though old commits keep them", items: result.dropped },
  ],
});
