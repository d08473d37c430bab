import * as v from "valibot";
import { Committed, commitChanges } from "../../changes/commit.ts";
import { checkMessage } from "../../changes/commit-message.ts";
import { AUTHORIZATION_CODES } from "../../claims/authorize.ts";
import { claimantOf } from "../../claims/claimant.ts";
import { PATH_CODES } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional, paths, required } from "../../contract/fields.ts";
import { atMostOne } from "../../contract/input.ts";
import { done } from "../../contract/view.ts";
import { count, shortSha } from "../../contract/wording.ts";
import { GUARD_CODES, guardSession } from "../../ownership/guard.ts";
import { session } from "../shared/inputs.ts";
import { withRepo } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Commit under the session's claims",
  description:
    "A real `git commit`, with your hooks and signing. By default it commits what is staged, and takes the claims that it needs.",
  effect: "write",
  input: {
    message: required(v.string(), "The commit message", { short: "m", value: "text" }),
    all: flag("Commit every change, taking the claims that it needs", { short: "a" }),
    resources: paths("resource", "Commit this file or folder, which must be claimed"),
    all_claimed: flag("Commit the changes under held exclusive-write claims"),
    partial: flag("With --resource or --all-claimed, leave other changes alone instead of refusing"),
    message_pattern: optional(v.string(), "Refuse a message that does not match", { value: "regex" }),
    session,
  },
  result: Committed,
  codes: [
    ...GUARD_CODES,
    ...PATH_CODES,
    ...AUTHORIZATION_CODES,
    "INVALID_COMMIT_MESSAGE",
    "UNEXPECTED_CHANGED_PATHS",
    "WORKTREE_IN_USE",
    "COMMIT_EMPTY_DIFF",
    "COMMIT_STAGING_FAILED",
    "COMMIT_FAILED",
    "COMMIT_RESULT_DIVERGED",
  ],
  run: (ctx, input) => {
    atMostOne({ "--all": input.all, "--resource": input.resources, "--all-claimed": input.all_claimed });
    checkMessage(input.message, input.message_pattern);
    return withRepo(ctx, async (repo) =>
      commitChanges(repo, await claimantOf(repo, await guardSession(repo, input.session)), input.message, input),
    );
  },
  view: ({ branch, commit_sha, resources, left_out, claims_taken }) => [
    done(`Committed ${count(resources.length, "path")} on ${branch} as ${shortSha(commit_sha)}`),
    { heading: "Newly claimed", items: claims_taken.map(({ resource }) => resource) },
    { heading: "Left out", items: left_out },
  ],
});
