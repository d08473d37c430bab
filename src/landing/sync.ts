import * as v from "valibot";
import { sharedRuleOf } from "../claims/shared.ts";
import { Strings } from "../contract/fields.ts";
import { excerpt } from "../contract/limits.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { pathsBetween } from "../git/history.ts";
import { conflictedPaths } from "../git/merge.ts";
import { operationInProgress } from "../git/operation.ts";
import { sortedPaths } from "../git/records.ts";
import { isAncestor } from "../git/refs.ts";
import { describeEnd, git } from "../git/run.ts";
import { readStatus, type Status } from "../git/status.ts";
import { diffTrees } from "../git/trees.ts";
import { requireNoSandbox } from "../ownership/confinement.ts";
import { HEAD_CODES, headRefusal, operationRefusal } from "../ownership/guard.ts";
import { readLayout } from "../ownership/layout.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { ENTRY_CODES, enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { checkpointAction, syncAction } from "./actions.ts";
import { findObstacles } from "./obstacles.ts";
import { type Merger, mergeByRules } from "./shared-merge.ts";
import { applySync } from "./sync-apply.ts";
import { fastForward, planBranch, planCheckout } from "./sync-plan.ts";
import { readTarget } from "./target.ts";

export const Synced = v.object({
  session_id: v.string(),
  branch: v.string(),
  target: v.string(),
  target_sha: v.string(),
  previous_head: v.string(),
  head: v.string(),
  method: v.picklist(["up-to-date", "fast-forward", "merge", "rebase"]),
  updated_paths: Strings,
  /** The uncommitted files that the target changed too. */
  carried_paths: Strings,
  idempotent: v.boolean(),
});
export type Synced = v.InferOutput<typeof Synced>;

export const SYNC_CODES = [
  ...ENTRY_CODES,
  ...HEAD_CODES,
  "INVALID_BASE_REF",
  "SYNC_CONFLICT",
  "WORKTREE_IN_USE",
  "COMMIT_STAGING_FAILED",
] as const;

export interface SyncInput {
  rebase?: boolean;
  resolve?: boolean;
  /** Take in this squash of the session's own commit, instead of the target's tip. */
  squash?: { of: string; is: string };
}

/** The worktree's status, once it is seen to be on the session's branch with no Git operation under way. */
export async function readSettledStatus(scope: Repo, session: Session): Promise<Status & { head: string }> {
  const operation = await operationInProgress(scope, adminDirOfSession(scope.here.commonDir, session));
  if (operation) throw operationRefusal(session, operation);
  const { head, ...status } = await readStatus(scope, { lenient: true });
  if (!head || status.branch !== session.branch) throw headRefusal(session, { ...status, head });
  return { ...status, head };
}

export function syncSession(caller: Repo, selected: Session, input: SyncInput): Promise<Synced> {
  return withSessionLock(caller, selected, async (locked, session) => {
    const repo = enterWorktree(locked, session);
    if (repo.confined) await requireNoSandbox(repo.store, session, "a sync from outside it");
    const [status, layout, target] = await Promise.all([
      readSettledStatus(repo, session),
      readLayout(repo),
      input.squash?.is ?? readTarget(repo, session.target).then(({ sha }) => sha),
    ]);
    const { head } = status;
    const facts = {
      session_id: session.session_id,
      branch: session.branch,
      target: session.target,
      target_sha: target,
      previous_head: head,
    };
    if (await isAncestor(repo, target, head))
      return { ...facts, head, method: "up-to-date", updated_paths: [], carried_paths: [], idempotent: true };

    const unmerged = status.changes.filter(({ conflicted }) => conflicted).map(({ path }) => path);
    if (unmerged.length > 0)
      throw conflict(unmerged, `${some(unmerged)} still has conflicts from earlier. Resolve and stage it first`, [
        checkpointAction(session),
      ]);
    const merger: Merger = { repo, layout, session, code: "SYNC_CONFLICT" };
    const branch =
      input.squash?.of === head
        ? await fastForward(merger, target)
        : await planBranch(merger, head, target, input.rebase ?? false);
    if (!branch.commit && !input.resolve) throw unresolved(session, branch.conflicts);
    if (!branch.commit && branch.method === "rebase") return startRebase(merger, target, status, branch.conflicts);

    const checkout = await planCheckout(merger, adminDirOfSession(repo.here.commonDir, session), head, branch.tree);
    const { blockers } = checkout;
    if (blockers.length > 0)
      throw conflict(
        blockers,
        `${session.target} would overwrite ${some(blockers)}, which Git ignores or was told not to watch. Move it away first`,
        [syncAction(session, "Then sync again")],
      );
    const paths = sortedPaths([...branch.conflicts, ...checkout.conflicts]);
    if (paths.length > 0 && !input.resolve) throw unresolved(session, paths);

    await applySync(merger, head, target, branch, checkout);
    if (!branch.commit || paths.length > 0) {
      const rules = paths.map((name) => sharedRuleOf(layout.config.shared ?? {}, name, session.folding));
      const commands = new Set(
        rules.flatMap((rule) => (rule && "regenerate" in rule ? `, run \`${rule.regenerate}\`` : [])),
      );
      const last = branch.commit ? "; they are uncommitted, as before" : ", then commit to conclude the merge";
      throw leftToResolve(session, paths, `Edit them${[...commands].join("")}${last}`);
    }
    const [updated_paths, carried_paths] = [
      await pathsBetween(repo, head, branch.commit),
      sortedPaths(checkout.carried.map(({ path }) => path)),
    ];
    return { ...facts, head: branch.commit, method: branch.method, updated_paths, carried_paths, idempotent: false };
  });
}

/** Only Git's own rebase can stop at a conflict and go on afterwards. */
async function startRebase(merger: Merger, target: string, status: Status, paths: string[]): Promise<never> {
  const { repo, session } = merger;
  const asMerge = syncAction(session, "Resolve it as a merge instead", "--resolve");
  if (status.changes.length > 0)
    throw conflict(paths, "A rebase that stops for conflicts cannot carry uncommitted work. Commit it first", [
      checkpointAction(session),
      asMerge,
    ]);
  const { unseen } = await findObstacles(repo, await diffTrees(repo, "HEAD", target));
  if (unseen.length > 0)
    throw conflict(unseen, `The rebase would overwrite ${some(unseen)}. Move it away first`, [asMerge]);
  const first = await mergeByRules(merger, "HEAD", target, "theirs");
  if (first.clean)
    throw conflict(paths, `${some(paths)} cannot be replayed commit by commit, though the branch merges cleanly`, [
      syncAction(session, "Sync by merging"),
    ]);
  const result = await git(repo, ["rebase", "--no-autostash", "--no-autosquash", "--no-update-refs", target], {
    userCode: true,
    expect: [0, 1],
  });
  if (!(await operationInProgress(repo, adminDirOfSession(repo.here.commonDir, session))) && result.status !== 0)
    throw conflict(paths, `git rebase ${describeEnd(result)}`, [asMerge]);
  throw leftToResolve(session, paths, "Edit and stage them, then run `git rebase --continue`");
}

function conflict(paths: string[], message: string, next: NextAction[], resolving = false): Refusal {
  return new Refusal("SYNC_CONFLICT", message, { details: { ...excerpt("paths", paths), resolving }, next });
}

function unresolved(session: Session, conflicts: string[]): Refusal {
  const paths = conflictedPaths(conflicts);
  return conflict(paths, `${session.branch} conflicts with ${session.target} in ${some(paths)}. Nothing was changed`, [
    syncAction(session, "Put the conflict markers in the files, to work on", "--resolve"),
  ]);
}

function leftToResolve(session: Session, paths: string[], how: string): Refusal {
  return conflict(paths, `Conflict markers are now in ${some(paths)}. ${how}`, [checkpointAction(session)], true);
}
