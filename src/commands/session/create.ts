import * as v from "valibot";
import { Mode } from "../../claims/modes.ts";
import { PATH_CODES } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional, paths, Text, text, warnings } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { requireGitVersion } from "../../git/version.ts";
import type { Repo } from "../../ownership/repo.ts";
import { SessionRecord, toRecord } from "../../ownership/session.ts";
import { createSession } from "../../sessions/create.ts";
import { planCreate } from "../../sessions/create-plan.ts";
import { withRepo, withStore } from "../shared/repository.ts";
import { sessionFields } from "../shared/views.ts";

export const command = defineCommand({
  summary: "Start a session: a worktree and a branch for one agent",
  description:
    "All or nothing, claims included. The target is --target, else the configured one, else the branch that origin/HEAD names, else the main checkout's.",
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
  result: v.object({ ...SessionRecord.entries, warnings }),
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
    ...PATH_CODES,
  ],
  run: (ctx, input) =>
    withRepo(ctx, async (repo, { foundVersion }) => {
      if (foundVersion === 0) await requireGitVersion(repo);
      const plan = await planCreate(repo, input);
      const create = (stored: Repo): ReturnType<typeof createSession> => createSession(stored, plan, input);
      const { session, warnings } = await (foundVersion === 0 ? withStore(ctx, repo.here, true, create) : create(repo));
      return { ...toRecord(session), warnings };
    }),
  view: (session) => [done(`Created a session on ${session.branch}`), sessionFields(session)],
});
