import { uninterruptible } from "../contract/context.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { HEADS, isAncestor, listRefs, PATIENT_LOCKS, updateRefs } from "../git/refs.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { findRepository } from "../ownership/layout.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { fetchTarget, forRemote, recordTeamTip, trackingRef } from "../ownership/target-copy.ts";
import { logEvent } from "../store/events.ts";
import { type Move, moveTarget } from "./move-target.ts";
import { moveEntry } from "./queue-table.ts";
import { clearCheckouts } from "./target-checkouts.ts";

/**
 * Moves a branch of the team's remote, under a lease on the commit that it is expected at: `from`, or null for none.
 * False when someone else moved it first.
 */
export async function swapRemote(
  repo: Repo,
  remote: string,
  target: string,
  from: string | null,
  to: string,
): Promise<boolean> {
  const ref = HEADS + target;
  const result = await git(
    await forRemote(repo),
    ["push", "--quiet", "--no-follow-tags", `--force-with-lease=${ref}:${from ?? ""}`, "--", remote, `${to}:${ref}`],
    { userCode: true, expect: "any", config: PATIENT_LOCKS },
  );
  const settled = uninterruptible(repo);
  if (result.status === 0) {
    // A clone of a single branch does not do this by itself.
    await updateRefs(inRepository(settled), "hedgerow: land", [{ name: trackingRef(remote, target), to }]);
    return true;
  }
  // The answer may have been lost, and not the push.
  const now = await fetchTarget(settled, remote, target).catch(() => from);
  if (now !== from) return now !== null && isAncestor(inRepository(settled), to, now);
  throw new Refusal("PUSH_FAILED", `${target} was not moved: git push to ${remote} ${describeEnd(result)}`, {
    details: outputDetails(result),
  });
}

/** A team's landing. It needs no intent: after a kill, landing the same commit again finds it already there. */
export async function moveRemoteTarget(repo: Repo, remote: string, session: Session, move: Move): Promise<void> {
  const { target, from, to, landed } = move;
  const expected = from.name === trackingRef(remote, target) ? from.sha : null;
  // A write, so that a host that has lost its task is stopped before the push, and not at its next heartbeat.
  await repo.store.write(async (tx) => expected && recordTeamTip(tx, target, expected));
  if (!(await swapRemote(repo, remote, target, expected, to))) return;
  await repo.store.write(async (tx) => {
    for (const [entry_id, outcome] of landed) await moveEntry(tx, { entry_id }, "landed", outcome);
    await recordTeamTip(tx, target, to);
    await logEvent(tx, session.session_id, "target.moved", { target, commit_sha: to, remote });
  });
  await followLocally(uninterruptible(repo), session, target, to);
}

/** Fast-forwards the local branch and its checkout, where nothing of the user's is in the way. The caller holds this host's queue lock. */
export async function followLocally(repo: Repo, session: Session, target: string, to: string): Promise<void> {
  const scope = inRepository(repo);
  try {
    const from = (await listRefs(scope, [HEADS + target])).find(({ name }) => name === HEADS + target);
    if (!from) return await updateRefs(scope, "hedgerow: land", [{ name: HEADS + target, from: null, to }]);
    if (from.sha === to || !(await isAncestor(scope, from.sha, to))) return;
    const checkouts = await clearCheckouts(repo, (await findRepository(repo)).repository, target, from.sha, to);
    await moveTarget(repo, { ...session, target }, { target, from, to, landed: [] }, checkouts);
  } catch (error) {
    repo.progress(`The local ${target} stays behind: ${asRefusal(error).message}`);
  }
}
