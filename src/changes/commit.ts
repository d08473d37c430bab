import * as v from "valibot";
import { Claim } from "../claims/claim.ts";
import type { Claimant } from "../claims/claimant.ts";
import { uninterruptible } from "../contract/context.ts";
import { Strings, warnings } from "../contract/fields.ts";
import { asRefusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { sortedPaths } from "../git/records.ts";
import { PATIENT_LOCKS } from "../git/refs.ts";
import { type GitResult, git } from "../git/run.ts";
import { requireNoSandbox } from "../ownership/confinement.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { beginIntent } from "../store/intents.ts";
import { concludeCommit } from "./commit-conclusion.ts";
import { type CommitIntent, reflogAction } from "./commit-outcome.ts";
import { type CommitPlan, planCommit } from "./commit-selection.ts";
import { isStrict, type Selector } from "./commit-selector.ts";
import { withUserHooks } from "./confined-hooks.ts";
import { reportingClaims, secureClaims } from "./secure-claims.ts";
import { backUpIndex, stage, withoutStaged } from "./staging.ts";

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

export function commitChanges(
  caller: Repo,
  guarded: Claimant,
  message: string,
  selector: Selector,
): Promise<Committed> {
  return withSessionLock(caller, guarded, async (locked, session) => {
    const worktree = enterWorktree(locked, session);
    if (worktree.confined) await requireNoSandbox(locked.store, session, "a commit from outside it");
    const plan = await planCommit(worktree, session, selector, message);
    const intent = newIntent(locked, session, "commit", { head: plan.head, pending: plan.pending });
    const repo = underIntent(worktree, intent);
    const claims_taken = await repo.store.write(async (tx) => {
      const taken = await secureClaims(repo, tx, session, plan.paths, { mustBeHeld: isStrict(selector) });
      await beginIntent(tx, intent);
      return taken;
    });

    backUpIndex(repo.here.gitDir);
    const attempt = await withUserHooks(repo, (hooks) => runCommit(repo, intent, plan, message, hooks)).catch(
      asRefusal,
    );
    const made = await reportingClaims(
      claims_taken,
      concludeCommit(uninterruptible(repo), session, intent, plan, attempt),
    );
    return {
      session_id: session.session_id,
      branch: session.branch,
      commit_sha: made.sha,
      resources: made.paths,
      left_out: sortedPaths(plan.leftOut.map(({ path }) => path)),
      claims_taken,
      ...(made.reconciled && { reconciliation: { outcome: "proven-committed" as const, retry_safe: false as const } }),
      warnings: warningsFor(plan),
    };
  });
}

async function runCommit(
  repo: Repo,
  intent: CommitIntent,
  plan: CommitPlan,
  message: string,
  hooks: Record<string, string>,
): Promise<GitResult> {
  await stage(repo, plan.toStage);
  return withoutStaged(repo, plan.leftOut, (env) =>
    git(repo, ["commit", "--quiet", "--file=-"], {
      input: message,
      userCode: true,
      expect: "any",
      env: { ...env, GIT_REFLOG_ACTION: reflogAction(intent) },
      config: {
        ...PATIENT_LOCKS,
        // Git would leave that running in the worktree, which keeps the session from closing.
        "maintenance.auto": "false",
        ...hooks,
        "core.logAllRefUpdates": "true",
        // A Git that is told to ignore submodules finds nothing to commit.
        ...(plan.hasGitlink && { "diff.ignoreSubmodules": "dirty" }),
      },
    }),
  );
}

function warningsFor({ unchanged, toStage }: CommitPlan): string[] {
  const nested = toStage.filter(({ repository, untracked }) => repository && untracked).map(({ path }) => path);
  return [
    unchanged.length > 0 && `Nothing had changed in ${some(unchanged)}`,
    nested.length > 0 && `Only a link was committed for the nested repository ${some(nested)}, and none of its files`,
  ].filter((warning) => warning !== false);
}
