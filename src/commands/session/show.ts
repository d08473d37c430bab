import { defineCommand } from "../../contract/command.ts";
import { SELECTION_CODES } from "../../ownership/select.ts";
import { SessionRecord, toRecord } from "../../ownership/session.ts";
import { session } from "../shared/inputs.ts";
import { withAnySession } from "../shared/repository.ts";
import { sessionFields } from "../shared/views.ts";

export const command = defineCommand({
  summary: "Show a session's record",
  effect: "read",
  input: { session },
  positional: "session",
  result: SessionRecord,
  codes: SELECTION_CODES,
  run: (ctx, input) => withAnySession(ctx, input.session, async (_repo, selected) => toRecord(selected)),
  view: (record) => [sessionFields(record)],
});
