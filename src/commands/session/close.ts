import { defineCommand } from "../../contract/command.ts";
import { done, note } from "../../contract/view.ts";
import { SELECTION_CODES } from "../../ownership/select.ts";
import { Closed, closeSession } from "../../sessions/close.ts";
import { BLOCKER_CODES } from "../../sessions/close-decision.ts";
import { describeIntegration } from "../../sessions/proof.ts";
import { PROOF_CODES, proof, session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";
import { keptRefsView } from "./views.ts";

export const command = defineCommand({
  summary: "Retire a session whose work is in its target",
  description:
    "Merges, squashes and rebases are recognized unaided. The worktree goes to the trash, with its ignored files.",
  effect: "write",
  input: { session, ...proof },
  positional: "session",
  result: Closed,
  codes: [...SELECTION_CODES, "SESSION_NOT_ACTIVE", ...BLOCKER_CODES, ...PROOF_CODES],
  run: (ctx, input) => withSession(ctx, input.session, (repo, selected) => closeSession(repo, selected, input)),
  view: ({ session, integration_proof, kept, kept_refs }) => [
    integration_proof
      ? done(`Closed ${session.branch}: ${describeIntegration(integration_proof)}`)
      : note(`${session.branch} had already ended.`),
    { heading: "Ignored files kept in the trash", items: kept },
    keptRefsView(kept_refs),
  ],
});
