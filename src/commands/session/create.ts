import * as v from "valibot";
import { Mode } from "../../claims/modes.ts";
import { PATH_CODES } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional, paths, Text, text, warnings } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { requireGitVersion } from "../../git/version.ts";
import { SessionRecord, toRecord } from "../../ownership/session.ts";
import { createSession } from "../../sessions/create.ts";
import { planCreate } from "../../sessions/create-plan.ts";
import { setUp } from "../../workspace/setup.ts";
import { withRepo, withStoreMade } from "../shared/repository.ts";
import { sessionFields } from "../shared/views.ts";

export const command = defineCommand({
  summary: "Start a session: a worktree and a branch for one agent",
  description:
    "All or nothing, claims included. Then the files of .worktreeinclude are copied and `setup` runs. The target is --target, else the configured one, else the branch that origin/HEAD names, else the main checkout's.",
  effect: "write",
  input: {
    branch: optional(Text, "The new branch. Default: a generated name", { value: "branch" }),
    label: text("text", "A note for people. It never identifies the session"),
    claims: paths("claim", "Claim a file, folder or pattern from the start"),
    mode: optional(Mode, "The mode of those claims. Default: exclusive-write"),
    target: text("branch", "The branch that the work will land on"),
    base: text("rev", "The commit to start from. Default: the target's tip"),
    fetch: flag("Start from the remote's freshly fetched default branch, or its copy of a named target"),
    adopt: flag("Take over an existing branch or linked worktree"),
    worktree: text("path", "The worktree's exact path: under the root, or directly beside the repository"),
    worktree_root: text("path", "The folder to put the worktree in"),
  },
  positional: "branch",
  result: v.object({ ...SessionRecord.entries, from_spare: v.boolean(), warnings }),
  codes: [
    "INVALID_BRANCH",
    "INVALID_BASE_REF",
    "INVALID_WORKTREE",
    "BRANCH_ALREADY_EXISTS",
    "WORKTREE_ALREADY_EXISTS",
    "PROTECTED_BRANCH",
    "PROTECTED_WORKTREE",
    "INVALID_REMOTE",
    "FETCH_FAILED",
    "RESOURCE_CLAIM_CONFLICT",
    "SETUP_FAILED",
    ...PATH_CODES,
  ],
  run: (ctx, input) =>
    withRepo(ctx, async (found, opened) => {
      if (opened.foundVersion === 0) await requireGitVersion(found);
      const plan = await planCreate(found, input);
      const { config, repository } = plan.layout;
      return withStoreMade(found, opened, async (repo) => {
        const { session, ...created } = await createSession(repo, plan, input);
        if (config.spares) repo.detach(repository, ["spares", "fill"]);
        return {
          ...toRecord(session.setup === "done" ? session : (await setUp(repo, session, config)).session),
          ...created,
        };
      });
    }),
  view: (session) => [
    done(`Created a session on ${session.branch}${session.from_spare ? ", from a spare" : ""}`),
    sessionFields(session),
  ],
});
