import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { Strings } from "../../contract/fields.ts";
import { fields, line, toned } from "../../contract/view.ts";
import { SELECTION_CODES } from "../../ownership/select.ts";
import { Inspection, inspectSession } from "../../sessions/inspect.ts";
import { describeIntegration } from "../../sessions/proof.ts";
import { keptFromSandbox } from "../../sessions/sandbox-refs.ts";
import { proof, session } from "../shared/inputs.ts";
import { withAnySession } from "../shared/repository.ts";
import { keptRefsView } from "./views.ts";

export const command = defineCommand({
  summary: "Say whether a session can be closed, and what is in the way",
  description: "This is the very decision that `session close` makes.",
  effect: "read",
  input: { session, integrated_revision: proof.integrated_revision },
  positional: "session",
  result: v.object({ ...Inspection.entries, kept_refs: v.optional(Strings) }),
  codes: [...SELECTION_CODES, "INVALID_REVISION"],
  run: (ctx, input) =>
    withAnySession(ctx, input.session, async (repo, selected) => ({
      ...(await inspectSession(repo, selected, input)),
      kept_refs: await keptFromSandbox(repo, selected),
    })),
  view: ({
    session,
    physical_state,
    lifecycle,
    close_readiness,
    integration_proof,
    blockers,
    kept_refs = [],
    next_actions,
  }) => [
    fields({
      branch: session.branch,
      worktree: `${session.worktree} (${physical_state})`,
      lifecycle,
      close: toned(close_readiness === "ready" ? "good" : "warn", close_readiness.replaceAll("_", " ")),
      integrated: integration_proof && describeIntegration(integration_proof),
    }),
    ...blockers.map(({ code, message }) => line(toned("bad", "✗"), message, toned("dim", `[${code}]`))),
    keptRefsView(kept_refs),
    { commands: next_actions },
  ],
});
