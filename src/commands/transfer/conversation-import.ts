import { defineCommand } from "../../contract/command.ts";
import { done, fields, line } from "../../contract/view.ts";
import { recordsAt, recordsOf } from "../../records/folder.ts";
import { ImportedConversation, importConversation } from "../../transfer/conversation-import.ts";
import { root } from "../records/open.ts";
import { withRepo } from "../shared/repository.ts";
import { bundle, IMPORT_CODES, orImportAgain, routeLines } from "./shared.ts";

export const command = defineCommand({
  summary: "Unpack a conversation where its client will find it",
  description:
    "All or nothing. No file is overwritten, except that a transcript which the bundle's continues is extended.",
  effect: "write",
  input: { bundle, root },
  positional: "bundle",
  result: ImportedConversation,
  codes: IMPORT_CODES,
  run: async (ctx, input) =>
    importConversation(
      ctx,
      await (input.root === undefined ? withRepo(ctx, recordsOf) : recordsAt(ctx, input.root)),
      input.bundle,
    ).catch(orImportAgain("conversation", input.bundle)),
  view: ({ conversation_id, extended, folder, handoff, routes }) => [
    done(`${extended ? "Extended" : "Imported"} the conversation ${conversation_id}`),
    fields({ folder, handoff }),
    line(),
    ...routeLines(routes),
  ],
});
