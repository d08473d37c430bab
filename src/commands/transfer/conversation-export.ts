import { defineCommand } from "../../contract/command.ts";
import { Name, required } from "../../contract/fields.ts";
import { done, fields, line } from "../../contract/view.ts";
import { ExportedConversation, exportConversation } from "../../transfer/conversation-export.ts";
import { withRepo } from "../shared/repository.ts";
import { importHint, out } from "./shared.ts";

export const command = defineCommand({
  summary: "Pack a conversation, to go on with it on another machine",
  description:
    "The bundle holds the transcript, its side files and the newest handoff note, unredacted. Keep it private. Nothing is uploaded.",
  effect: "write",
  input: { id: required(Name, "The id that Claude Code or Codex gave the conversation", { value: "id" }), out },
  positional: "id",
  result: ExportedConversation,
  codes: ["NOT_FOUND", "EXISTS", "WRITE_FAILED"],
  run: (ctx, input) => withRepo(ctx, (repo) => exportConversation(repo, input.id, input.out)),
  view: ({ conversation_id, bundle, title, branch, handoff }) => [
    done(`Exported the conversation ${conversation_id}`),
    fields({ bundle, title, branch, handoff }),
    line(),
    importHint("conversation", bundle),
  ],
});
