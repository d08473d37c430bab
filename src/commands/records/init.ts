import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { Name, required, warnings } from "../../contract/fields.ts";
import { done, fields } from "../../contract/view.ts";
import { initBackup } from "../../records/backup/init.ts";
import { openRecords, root } from "./open.ts";

export const command = defineCommand({
  summary: "Name the private remote that backs the records up",
  description: "Run it once on each machine. Run it again to change the remote.",
  effect: "write",
  input: { url: required(Name, "A private Git repository that holds only the records", { value: "url" }), root },
  positional: "url",
  result: v.object({ store: v.string(), remote: v.string(), previous: v.nullable(v.string()), warnings }),
  codes: [],
  run: async (ctx, input) => initBackup(ctx, await openRecords(ctx, input), input.url),
  view: ({ store, remote, previous }) => [done(`The records' remote is ${remote}`), fields({ was: previous, store })],
});
