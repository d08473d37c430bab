import { isGranted, standingOf } from "../claims/authorize.ts";
import type { Claimant } from "../claims/claimant.ts";
import { excerpt } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { INDEX, pathsBetween } from "../git/history.ts";
import type { GitResult } from "../git/run.ts";
import { quiesce } from "../ownership/intent.ts";
import type { Repo } from "../ownership/repo.ts";
import { updateSession } from "../ownership/session-table.ts";
import { endIntent } from "../store/intents.ts";
import { type CommitIntent, observeOutcome, takeBack } from "./commit-outcome.ts";
import { diverged, notCommitted } from "./commit-refusals.ts";
import type { CommitPlan } from "./commit-selection.ts";
import { closeOperation } from "./pending-operation.ts";
import { dropIndexBackup, restoreIndex } from "./staging.ts";

interface Made {
  sha: string;
  paths: string[];
}

/** Accepts the commit or undoes the attempt, going by what the branch now holds, whatever Git said. */
export async function concludeCommit(
  repo: Repo,
  session: Claimant,
  intent: CommitIntent,
  plan: CommitPlan,
  attempt: GitResult | Refusal,
): Promise<Made & { reconciled: boolean }> {
  const { gitDir } = repo.here;
  const reported = !(attempt instanceof Refusal) && attempt.status === 0;
  if (!reported) await quiesce(repo, session, intent);
  const result = await observeOutcome(repo, session, intent, reported);
  if (result.outcome !== "proven-committed") {
    const refusal = notCommitted(attempt, result.outcome, await cancelsOut(repo, plan, attempt));
    if (result.outcome === "proven-absent") restoreIndex(gitDir);
    dropIndexBackup(gitDir);
    await repo.store.write((tx) =>
      endIntent(tx, intent, "commit.failed", { code: refusal.code, outcome: result.outcome }),
    );
    throw refusal;
  }

  if (!reported) closeOperation(gitDir, plan.pending);
  const divergent_paths = await acceptIfAuthorized(repo, session, intent, plan, result);
  if (divergent_paths.length === 0) {
    dropIndexBackup(gitDir);
    return { ...result, reconciled: !reported };
  }

  const taken_back = await takeBack(repo, session, intent, result.sha);
  if (taken_back) restoreIndex(gitDir);
  dropIndexBackup(gitDir);
  const facts = { commit_sha: result.sha, taken_back };
  await repo.store.write((tx) =>
    endIntent(tx, intent, "commit.diverged", { ...facts, ...excerpt("paths", divergent_paths) }),
  );
  throw diverged({ ...facts, authorized_paths: plan.paths, actual_paths: result.paths, divergent_paths });
}

/** Returns the paths that were not planned or are no longer held. With none, the commit is recorded as made. */
function acceptIfAuthorized(
  repo: Repo,
  session: Claimant,
  intent: CommitIntent,
  plan: CommitPlan,
  made: Made,
): Promise<string[]> {
  const planned = new Set(plan.paths);
  return repo.store.write(async (tx) => {
    const standings = await standingOf(tx, session, made.paths, "exclusive-write");
    const divergent = standings.filter((standing) => !planned.has(standing.path) || !isGranted(standing));
    if (divergent.length === 0) {
      await updateSession(tx, session, {});
      await endIntent(tx, intent, "commit.made", { commit_sha: made.sha, ...excerpt("paths", made.paths) });
    }
    return divergent.map(({ path }) => path);
  });
}

/** A change that was staged and then undone in the worktree only shows as none once it is staged again. */
async function cancelsOut(repo: Repo, plan: CommitPlan, attempt: GitResult | Refusal): Promise<boolean> {
  if (attempt instanceof Refusal || attempt.status !== 1 || plan.pending.MERGE_HEAD) return false;
  const staged = new Set(await pathsBetween(repo, plan.head, INDEX).catch(() => plan.paths));
  return !plan.paths.some((path) => staged.has(path));
}
