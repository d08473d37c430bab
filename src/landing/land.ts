import * as v from "valibot";
import { checkMessage } from "../changes/commit-message.ts";
import { unlandedCommits } from "../changes/unlanded.ts";
import { standingOf } from "../claims/authorize.ts";
import { claimantOf } from "../claims/claimant.ts";
import { conflictRefusal } from "../claims/conflict.ts";
import { uninterruptible } from "../contract/context.ts";
import { warnings } from "../contract/fields.ts";
import { excerpt } from "../contract/limits.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { shortSha, some } from "../contract/wording.ts";
import { pathsOfCommits } from "../git/history.ts";
import { findHiddenEdits, readUnwatchedEntries } from "../git/index-file.ts";
import { sortedPaths } from "../git/records.ts";
import { isAncestor } from "../git/refs.ts";
import { namedLock, withSessionLock } from "../ownership/locks.ts";
import { enterWorktree } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { reloadSession, requireActive } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { teamRemoteOf } from "../ownership/target-copy.ts";
import { closeSession } from "../sessions/close.ts";
import { withLock } from "../store/lock.ts";
import { checkpointAction } from "./actions.ts";
import { earlierLanding } from "./candidate.ts";
import { chooseTargetRemote, pushTarget } from "./push-target.ts";
import type { Landed } from "./queue-table.ts";
import { submit } from "./submit.ts";
import { readSettledStatus, syncSession } from "./sync.ts";
import { readTarget } from "./target.ts";

export const Landing = v.object({
  session_id: v.string(),
  branch: v.string(),
  target: v.string(),
  landed_sha: v.string(),
  merge_sha: v.string(),
  verified: v.boolean(),
  batch_size: v.number(),
  closed: v.boolean(),
  pushed: v.boolean(),
  /** The target already had the commit. */
  idempotent: v.boolean(),
  warnings,
});
export type Landing = v.InferOutput<typeof Landing>;

export interface LandInput {
  squash?: boolean;
  keep?: boolean;
  push?: boolean;
  message?: string;
  /** Refuses to land any other commit. */
  commit?: string;
}

/** The session's own lock stays free while it waits, so its agent can go on working. */
export function landSession(caller: Repo, selected: Session, input: LandInput): Promise<Landing> {
  const { session_id, branch, target } = selected;
  if (input.message !== undefined) checkMessage(input.message, undefined);
  return withLock(caller, namedLock(caller, `land-${session_id}`, `the landing of ${branch}`), async (repo) => {
    const isShared = teamRemoteOf(repo) !== undefined;
    const remote = input.push && !isShared ? await chooseTargetRemote(repo, target) : undefined;
    const { landed, commit, idempotent } = await landOnce(repo, selected, input);

    const { session, warnings } = await windUp(
      uninterruptible(repo),
      selected,
      { of: commit, is: landed.merge_sha },
      input.keep ?? false,
    );
    const result = {
      session_id,
      branch,
      target,
      ...landed,
      closed: session.state === "closed",
      pushed: false,
      idempotent,
      warnings,
    };
    if (remote) await pushTarget(inWorktree(repo, session.repository), remote, result);
    return { ...result, pushed: isShared || remote !== undefined };
  });
}

/** Nothing that goes wrong here undoes the landing. */
async function windUp(
  repo: Repo,
  selected: Session,
  squash: { of: string; is: string },
  keep: boolean,
): Promise<{ session: Session; warnings: string[] }> {
  const warnings: string[] = [];
  const warn =
    (what: string) =>
    (error: unknown): number =>
      warnings.push(`It landed, but ${what}: ${asRefusal(error).message}`);
  const session = await reloadSession(repo.store, selected);
  if (session.state === "closed") return { session, warnings };
  // A branch that has taken in its own squash is plainly integrated, and does not conflict with it the next time.
  if (squash.of !== squash.is && !(await isAncestor(inRepository(repo), squash.of, squash.is)))
    await syncSession(repo, session, { squash }).catch(warn("the branch could not take in its squash"));
  if (!keep) await closeSession(repo, session).catch(warn("the session stays open, with its claims"));
  return { session: await reloadSession(repo.store, selected), warnings };
}

async function landOnce(
  repo: Repo,
  selected: Session,
  input: LandInput,
): Promise<{ landed: Landed; commit: string; idempotent: boolean }> {
  // Another process may be in the middle of finishing this session's killed sync or close.
  const { session, commit } = await withSessionLock(repo, selected, async (locked, session) => ({
    session,
    commit: session.state === "closed" ? undefined : await readCleanHead(enterWorktree(locked, session), session),
  }));
  const { sha: tip } = await readTarget(repo, session.target);
  const earlier =
    session.terminal_operation === "discard" ? undefined : await earlierLanding(repo, session, commit, tip);
  if (earlier) return { landed: earlier.outcome, commit: earlier.commit_sha, idempotent: true };
  if (commit === undefined) throw requireActive(session);
  if (input.commit !== undefined && commit !== input.commit)
    throw new Refusal(
      "GIT_STATE_AMBIGUOUS",
      `${session.branch} has moved on from ${shortSha(input.commit)}, the commit that was cleared to land`,
      { details: { expected_commit: input.commit, head: commit }, next: [checkpointAction(session)] },
    );

  if (await isAncestor(inRepository(repo), commit, tip))
    return { landed: { landed_sha: tip, merge_sha: commit, verified: false, batch_size: 0 }, commit, idempotent: true };
  await requireNoSiblingClaims(repo, session, commit);
  const landed = await submit(repo, session, {
    commit_sha: commit,
    method: input.squash ? "squash" : "merge",
    message: input.message ?? null,
  }).catch((error) => {
    const { code, message, details, next } = asRefusal(error);
    // The queue does not know these, and a retry without them would close a session that was to be kept.
    const flags = [...(input.keep ? ["--keep"] : []), ...(input.push ? ["--push"] : [])];
    throw new Refusal(code, message, {
      details,
      next: next.map((action) => (action.id === "land" ? { ...action, argv: [...action.argv, ...flags] } : action)),
    });
  });
  return { landed, commit, idempotent: false };
}

async function readCleanHead(scope: Repo, session: Session): Promise<string> {
  const [{ head, changes }, hidden] = await Promise.all([
    readSettledStatus(scope, session),
    readUnwatchedEntries(scope).then((entries) => findHiddenEdits(scope, entries)),
  ]);
  const paths = sortedPaths([...changes.map(({ path }) => path), ...hidden]);
  if (paths.length === 0) return head;
  throw new Refusal(
    "DIRTY_WORKTREE",
    `${session.branch} has uncommitted changes: ${some(paths)}. Commit or remove them, then land`,
    {
      details: excerpt("paths", paths),
      next: [checkpointAction(session)],
    },
  );
}

async function requireNoSiblingClaims(repo: Repo, session: Session, commit: string): Promise<void> {
  const scope = inWorktree(repo, session.worktree);
  const [claimant, paths] = await Promise.all([
    claimantOf(repo, session),
    unlandedCommits(scope, session, commit, []).then((commits) => pathsOfCommits(scope, commits)),
  ]);
  await repo.store.read(async (reader) => {
    const conflict = (await standingOf(reader, claimant, paths, "exclusive-write")).find(
      (standing) => standing.conflict,
    )?.conflict;
    if (conflict) throw await conflictRefusal(reader, claimant, conflict);
  });
}
