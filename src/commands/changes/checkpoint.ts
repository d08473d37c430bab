import { Checkpoint, takeCheckpoint } from "../../changes/checkpoint.ts";
import { defineCommand } from "../../contract/command.ts";
import { WORKTREE_CODES } from "../../ownership/presence.ts";
import { session } from "../shared/inputs.ts";
import { withClaimant } from "../shared/repository.ts";
import { viewCheckpoint } from "./views.ts";

export const command = defineCommand({
  summary: "List what a session has changed, in and out of its claims",
  description: "Unlanded commits count too, however they were made.",
  effect: "read",
  input: { session },
  result: Checkpoint,
  codes: WORKTREE_CODES,
  run: (ctx, input) =>
    withClaimant(ctx, input.session, async (repo, selected) => (await takeCheckpoint(repo, selected)).checkpoint),
  view: viewCheckpoint,
});
