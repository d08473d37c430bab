import { defineCommand } from "../../contract/command.ts";
import { fields, line, toned } from "../../contract/view.ts";
import { SELECTION_CODES } from "../../ownership/select.ts";
import { Inspection, inspectSession } from "../../sessions/inspect.ts";
import { describeIntegration } from "../../sessions/proof.ts";
import { proof, session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Say whether a session can be closed, and what is in the way",
  description: "This is the very decision that `session close` makes.",
  effect: "read",
  input: { session, integrated_revision: proof.integrated_revision },
  positional: "session",
  result: Inspection,
  codes: [...SELECTION_CODES, "INVALID_REVISION"],
  run: (ctx, input) => withSession(ctx, input.session, (repo, selected) => inspectSession(repo, selected, input)),
  view: ({ session, physical_state, lifecycle, close_readiness, integration_proof, blockers, next_actions }) => [
    fields({
      branch: session.branch,
      worktree: `${session.worktree} (${physical_state})`,
      lifecycle,
      close: toned(close_readiness === "ready" ? "good" : "warn", close_readiness.replaceAll("_", " ")),
      integrated: integration_proof && describeIntegration(integration_proof),
    }),
    ...blockers.map(({ code, message }) => line(toned("bad", "✗"), message, toned("dim", `[${code}]`))),
    { commands: next_actions },
  ],
});
