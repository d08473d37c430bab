import * as v from "valibot";
import { FENCE_CODES } from "../../claims/fence.ts";
import { PATH_CODES } from "../../claims/resource.ts";
import { readEvent } from "../../clients/event.ts";
import { CLIENT_NAMES, EVENT_READERS } from "../../clients/events.ts";
import { defineCommand } from "../../contract/command.ts";
import { required } from "../../contract/fields.ts";
import { GUARD_CODES } from "../../ownership/guard.ts";
import { answer } from "./answer.ts";

export const command = defineCommand({
  summary: "Answer an agent client's hook event",
  description:
    "`init` makes the clients call this. It reads the event on standard input. To pass it prints nothing; to deny it gives the reason on standard error and exits with 2.",
  effect: "write",
  input: {
    client: required(v.picklist(CLIENT_NAMES, `must be ${CLIENT_NAMES.join(" or ")}`), "The client"),
    event: required(v.string(), "The event, as JSON. Default: standard input", { value: "json" }),
  },
  positional: "client",
  stdin: "event",
  refusalStatus: 2,
  result: v.object({ output: v.nullable(v.string()) }),
  codes: [
    "INVALID_HOOK_EVENT",
    "STALE_PATH",
    "SHARED_STASH",
    "WORKTREE_HOOK_FAILED",
    "SANDBOX_FORBIDDEN",
    ...GUARD_CODES,
    ...PATH_CODES,
    ...FENCE_CODES,
    "RESOURCE_CLAIM_CONFLICT",
  ],
  run: async (ctx, { client, event }) => ({
    output: (await answer(ctx, client, readEvent(EVENT_READERS[client], event))) ?? null,
  }),
  view: ({ output }) => [output !== null && { verbatim: output }],
});
