import * as v from "valibot";
import { acquirePaths, authorizePaths, isGranted, standingOf } from "../claims/authorize.ts";
import { Claim } from "../claims/claim.ts";
import { uninterruptible } from "../contract/context.ts";
import { Strings, warnings } from "../contract/fields.ts";
import { excerpt, LIMITS } from "../contract/limits.ts";
import { asRefusal, type NextAction, Refusal } from "../contract/refusal.ts";
import { shortSha, some } from "../contract/wording.ts";
import { sortedPaths } from "../git/records.ts";
import { PATIENT_LOCKS } from "../git/refs.ts";
import { describeEnd, type GitResult, git, outputDetails } from "../git/run.ts";
import { newIntent, quiesce, underIntent } from "../ownership/intent.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import { beginIntent, endIntent } from "../store/intents.ts";
import { type CommitIntent, type Outcome, observeOutcome, reflogAction, takeBack } from "./commit-outcome.ts";
import { type CommitPlan, planCommit, type Selector } from "./commit-selection.ts";
import { backUpIndex, dropIndexBackup, restoreIndex, stage, withoutStaged } from "./staging.ts";

export const Committed = v.object({
  session_id: v.string(),
  branch: v.string(),
  commit_sha: v.string(),
  resources: Strings,
  left_out: Strings,
  claims_taken: v.array(Claim),
  reconciliation: v.optional(v.object({ outcome: v.literal("proven-committed"), retry_safe: v.literal(false) })),
  warnings,
});
export type Committed = v.InferOutput<typeof Committed>;

const CHECKPOINT: NextAction = { id: "checkpoint", why: "See where the worktree stands", argv: ["checkpoint"] };

export function commitChanges(caller: Repo, guarded: Session, message: string, selector: Selector): Promise<Committed> {
  return withSessionLock(caller, guarded, async (locked, session) => {
    const plan = await planCommit(enterWorktree(locked, session), session, selector, message);
    const intent = newIntent(locked, session, "commit", { head: plan.head, mergeHeads: plan.mergeHeads });
    const repo = underIntent(enterWorktree(locked, session), intent);
    const claims_taken = await authorizeAndBegin(
      repo,
      session,
      intent,
      plan.paths,
      Boolean(selector.resources || selector.all_claimed),
    );

    backUpIndex(repo.here.gitDir);
    const attempt = await runCommit(repo, intent, plan, message).catch(asRefusal);
    try {
      const made = await conclude(uninterruptible(repo), session, intent, plan, attempt);
      const warnings = plan.unchanged.length > 0 ? [`Nothing had changed in ${some(plan.unchanged)}`] : [];
      return {
        session_id: session.session_id,
        branch: session.branch,
        ...made,
        left_out: sortedPaths(plan.leftOut.map(({ path }) => path)),
        claims_taken,
        warnings,
      };
    } catch (error) {
      throw asRefusal(error).with({ claims_taken: claims_taken.slice(0, LIMITS.listed_details) });
    }
  });
}

function authorizeAndBegin(
  repo: Repo,
  session: Session,
  intent: CommitIntent,
  paths: string[],
  mustBeHeld: boolean,
): Promise<Claim[]> {
  return repo.store.write(async (tx) => {
    const current = await reloadSession(tx, session);
    if (mustBeHeld) await authorizePaths(repo, tx, current, paths, "exclusive-write");
    const taken = mustBeHeld ? undefined : await acquirePaths(repo, tx, current, paths, "exclusive-write");
    await beginIntent(tx, intent);
    return taken ? [...taken.added, ...taken.changed] : [];
  });
}

async function runCommit(repo: Repo, intent: CommitIntent, plan: CommitPlan, message: string): Promise<GitResult> {
  await stage(repo, plan.toStage);
  return withoutStaged(repo, plan.leftOut, (env) =>
    git(repo, ["commit", "--quiet", "--file=-"], {
      input: message,
      userCode: true,
      expect: "any",
      env: { ...env, GIT_REFLOG_ACTION: reflogAction(intent) },
      config: { ...PATIENT_LOCKS, "core.logAllRefUpdates": "true" },
    }),
  );
}

/** Goes by what the branch now holds, whatever Git said. */
async function conclude(
  repo: Repo,
  session: Session,
  intent: CommitIntent,
  plan: CommitPlan,
  attempt: GitResult | Refusal,
): Promise<Pick<Committed, "commit_sha" | "resources" | "reconciliation">> {
  const { gitDir } = repo.here;
  const reported = !(attempt instanceof Refusal) && attempt.status === 0;
  if (!reported) await quiesce(repo, session, intent);
  const result = await observeOutcome(repo, session, intent, reported);
  if (result.outcome !== "proven-committed") {
    const refusal = await explainFailure(repo, plan, attempt, result);
    if (result.outcome === "proven-absent") restoreIndex(gitDir);
    dropIndexBackup(gitDir);
    await repo.store.write((tx) =>
      endIntent(tx, intent, "commit.failed", { code: refusal.code, outcome: result.outcome }),
    );
    throw refusal;
  }

  const authorized = new Set(plan.paths);
  const divergent = await repo.store.write(async (tx) => {
    const standings = await standingOf(tx, session, result.paths, "exclusive-write");
    const unauthorized = standings
      .filter((standing) => !authorized.has(standing.path) || !isGranted(standing))
      .map(({ path }) => path);
    if (unauthorized.length > 0) return unauthorized;
    await updateSession(tx, session, {});
    await endIntent(tx, intent, "commit.made", { commit_sha: result.sha, ...excerpt("paths", result.paths) });
    return [];
  });
  if (divergent.length === 0) {
    dropIndexBackup(gitDir);
    return {
      commit_sha: result.sha,
      resources: result.paths,
      ...(!reported && { reconciliation: { outcome: result.outcome, retry_safe: false as const } }),
    };
  }

  await takeBack(repo, session, intent, result.sha);
  restoreIndex(gitDir);
  await repo.store.write((tx) =>
    endIntent(tx, intent, "commit.taken_back", { commit_sha: result.sha, ...excerpt("paths", divergent) }),
  );
  throw new Refusal(
    "COMMIT_RESULT_DIVERGED",
    `Commit ${shortSha(result.sha)} held ${some(divergent)} without authorization, so the branch was moved back. The files are untouched`,
    {
      details: {
        commit_sha: result.sha,
        authorized_paths: plan.paths,
        actual_paths: result.paths,
        divergent_paths: divergent,
      },
      next: [CHECKPOINT],
    },
  );
}

async function explainFailure(
  repo: Repo,
  plan: CommitPlan,
  attempt: GitResult | Refusal,
  result: Outcome,
): Promise<Refusal> {
  const reconciliation = { outcome: result.outcome, retry_safe: result.outcome === "proven-absent" };
  if (attempt instanceof Refusal) return attempt.with({ reconciliation });
  const more = { details: { ...outputDetails(attempt), reconciliation }, next: [CHECKPOINT] };
  if (result.outcome === "unresolved")
    return new Refusal(
      "COMMIT_FAILED",
      "The branch moved during the commit, but not by this commit alone. Look at it before trying again",
      more,
    );
  if (attempt.stopped) return new Refusal("CANCELLED", "Interrupted; nothing was committed", more);
  const isEmpty =
    attempt.status === 1 &&
    plan.mergeHeads.length === 0 &&
    (await git(repo, ["diff-index", "--cached", "--quiet", plan.head, "--"], { expect: [0, 1] })).status === 0;
  if (isEmpty) return new Refusal("COMMIT_EMPTY_DIFF", "The changes cancel out, so there is nothing to commit", more);
  return new Refusal("COMMIT_FAILED", `git commit ${describeEnd(attempt)}`, more);
}
