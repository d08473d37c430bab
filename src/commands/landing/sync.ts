import { defineCommand } from "../../contract/command.ts";
import { flag } from "../../contract/fields.ts";
import { SYNC_CODES, Synced, syncSession } from "../../landing/sync.ts";
import { SELECTION_CODES } from "../../ownership/select.ts";
import { withRelay } from "../shared/database.ts";
import { session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";
import { viewSync } from "./views.ts";

export const command = defineCommand({
  summary: "Bring the target into a session, carrying uncommitted work along",
  description: "On a conflict nothing changes, unless --resolve is given. The stash is never used.",
  effect: "write",
  input: {
    session,
    rebase: flag("Replay the session's commits on the target instead of merging"),
    resolve: flag("On a conflict, leave the markers in the files to work on"),
  },
  positional: "session",
  result: Synced,
  codes: [...SELECTION_CODES, ...SYNC_CODES],
  run: (ctx, input) =>
    withSession(ctx, input.session, (repo, selected) =>
      withRelay(repo, (relayed) => syncSession(relayed, selected, input)),
    ),
  view: viewSync,
});
