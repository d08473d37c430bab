import { Snapshot, takeSnapshot } from "../../changes/snapshot.ts";
import { defineCommand } from "../../contract/command.ts";
import { note } from "../../contract/view.ts";
import { WORKTREE_CODES } from "../../ownership/presence.ts";
import { session } from "../shared/inputs.ts";
import { withClaimant } from "../shared/repository.ts";
import { statsTable, viewCheckpoint } from "./views.ts";

export const command = defineCommand({
  summary: "A checkpoint with line counts and a hash of all the evidence",
  description:
    "The hash changes exactly when the evidence does, file content included. `complete` is false when some path has no line count.",
  effect: "read",
  input: { session },
  result: Snapshot,
  codes: WORKTREE_CODES,
  run: (ctx, input) => withClaimant(ctx, input.session, takeSnapshot),
  view: (snapshot) => [
    ...viewCheckpoint(snapshot),
    snapshot.stats.length > 0 && note("Uncommitted:"),
    ...statsTable(snapshot.stats),
    note(`Evidence ${snapshot.evidence_hash}`),
  ],
});
