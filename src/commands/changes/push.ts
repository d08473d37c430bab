import { Pushed, pushBranch } from "../../changes/push.ts";
import { AUTHORIZATION_CODES } from "../../claims/authorize.ts";
import { claimantOf } from "../../claims/claimant.ts";
import { PATH_CODES } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, paths, text } from "../../contract/fields.ts";
import { atMostOne } from "../../contract/input.ts";
import { done, note } from "../../contract/view.ts";
import { shortSha } from "../../contract/wording.ts";
import { GUARD_CODES, guardSession } from "../../ownership/guard.ts";
import { session } from "../shared/inputs.ts";
import { withRepo } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Push the session's branch, checking every path that it sends",
  description:
    "It never pushes to the target, and always holds a lease on the remote commit that it saw. By default it takes the claims that it needs.",
  effect: "write",
  input: {
    remote: text("remote", "Default: the upstream's, else the only remote, else origin"),
    branch: text("branch", "Default: the upstream's, else the session's branch"),
    create_upstream: flag("Track the remote branch. Needed for the first push", { short: "u" }),
    force: flag("Overwrite remote commits that this branch lacks"),
    resources: paths("resource", "Take no claims. Every path sent is still checked"),
    all_claimed: flag("The same, without naming a path"),
    session,
  },
  result: Pushed,
  codes: [
    ...GUARD_CODES,
    ...PATH_CODES,
    ...AUTHORIZATION_CODES,
    "INVALID_REMOTE",
    "INVALID_BRANCH",
    "INVALID_REVISION",
    "PUSH_NO_UPSTREAM",
    "PUSH_BEHIND",
    "PUSH_DIVERGED",
    "PUSH_FAILED",
  ],
  run: (ctx, input) => {
    atMostOne({ "--resource": input.resources, "--all-claimed": input.all_claimed });
    return withRepo(ctx, async (repo) =>
      pushBranch(repo, await claimantOf(repo, await guardSession(repo, input.session)), input),
    );
  },
  view: ({ remote, branch, source_sha, relation, claims_taken }) => [
    relation === "up-to-date"
      ? note(`${remote}/${branch} is up to date.`)
      : done(`Pushed ${shortSha(source_sha)} to ${remote}/${branch}`),
    { heading: "Newly claimed", items: claims_taken.map(({ resource }) => resource) },
  ],
});
