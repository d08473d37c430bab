import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { clearAbandoned } from "../git/lock-files.ts";
import { HEADS, isAncestor, resolveCommit, updateRefs } from "../git/refs.ts";
import type { QueueEntry } from "../landing/queue-table.ts";
import { swapRemote } from "../landing/remote-target.ts";
import { submit } from "../landing/submit.ts";
import { markConfined } from "../ownership/confinement.ts";
import type { Layout } from "../ownership/layout.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { openSessionBy } from "../ownership/session-table.ts";
import { fetchTarget, recordTeamTip, teamRemoteOf } from "../ownership/target-copy.ts";
import { closeSession } from "../sessions/close.ts";
import { createSession } from "../sessions/create.ts";
import { planCreate } from "../sessions/create-plan.ts";
import { discardSession } from "../sessions/discard.ts";
import { proveIntegration } from "../sessions/proof.ts";
import { defaultTarget } from "../sessions/starting-point.ts";
import { REVIEW_BRANCH, reviewTip } from "../tasks/base.ts";

/** Carries one branch into the other, so that the merge queue does the work and a conflict has a worktree to be resolved in. */
function courierBranch({ store }: Repo): string {
  return store.team ? `hedgerow/courier-${store.host}` : "hedgerow/courier";
}

interface Delivery extends Pick<QueueEntry, "target" | "method" | "message"> {
  commit: string;
  /** The network that its checks may have, if they must run in a sandbox. */
  confinement?: "inherited" | "none";
}

/** An owner who checks the review branch out to read it has not made it the target. */
export async function realTarget(repo: Repo, layout: Layout): Promise<string> {
  const { target } = await defaultTarget(repo, layout);
  if (target !== REVIEW_BRANCH) return target;
  throw new Refusal(
    "INVALID_BASE_REF",
    `${REVIEW_BRANCH} cannot be its own target. Switch the main checkout back to your branch, or set "target" in hedgerow.json`,
  );
}

/** In a team, fetches the two branches that a run works on. One that only this clone has goes to the remote, for the other hosts. */
export async function shareTargets(repo: Repo, target: string): Promise<void> {
  for (const branch of [target, REVIEW_BRANCH]) await share(repo, branch);
}

async function share(repo: Repo, branch: string): Promise<void> {
  const remote = teamRemoteOf(repo);
  const local =
    remote &&
    (await fetchTarget(repo, remote, branch)) === null &&
    (await resolveCommit(inRepository(repo), HEADS + branch));
  if (remote && local && (await swapRemote(repo, remote, branch, null, local)))
    await repo.store.write((tx) => recordTeamTip(tx, branch, local));
}

/** Makes the review branch hold `base`, the real target's tip. */
export async function takeInTarget(repo: Repo, target: string, base: string): Promise<void> {
  const scope = inRepository(repo);
  const review = await reviewTip(repo);
  if (!review) await openReview(repo, base);
  else if (!(await isAncestor(scope, base, review))) {
    // A squash leaves no ancestry. Taken in by itself it changes nothing, and later edits no longer conflict with it.
    const proof = await proveIntegration(scope, target, review);
    const isSquashed = proof.by === "empty-merge" && (await isAncestor(scope, proof.commit, base));
    const message = `Merge branch '${target}' into ${REVIEW_BRANCH}`;
    for (const commit of new Set([isSquashed ? proof.commit : base, base]))
      await carry(
        repo,
        { commit, target: REVIEW_BRANCH, method: "take-in", message },
        `${REVIEW_BRANCH} cannot take in ${target}`,
      );
  }
  await dismissCourier(repo);
}

async function openReview(repo: Repo, base: string): Promise<void> {
  const [scope, folder] = [inRepository(repo), path.posix.dirname(REVIEW_BRANCH)];
  if (await resolveCommit(scope, HEADS + folder))
    throw new Refusal(
      "BRANCH_ALREADY_EXISTS",
      `Git cannot make ${REVIEW_BRANCH} beside a branch named ${folder}. Rename that with \`git branch -m ${folder} <name>\``,
    );
  // No intent covers this one step, so a lock that a killed run left is cleared here.
  const { commonDir } = repo.here;
  await clearAbandoned([`${commonDir}/${HEADS}${REVIEW_BRANCH}.lock`], [commonDir]);
  await updateRefs(scope, "hedgerow: run", [{ name: HEADS + REVIEW_BRANCH, from: null, to: base }]);
  await share(repo, REVIEW_BRANCH);
}

/** The review branch's tip, unless the target already holds its work. */
export async function unlandedReview(repo: Repo, target: string): Promise<string | undefined> {
  const scope = inRepository(repo);
  const review = await reviewTip(repo);
  return review && (await proveIntegration(scope, target, review)).by === "unproven" ? review : undefined;
}

/** Lands what waits on the review branch. False when nothing did. */
export async function landReview(repo: Repo, target: string, confinement: Delivery["confinement"]): Promise<boolean> {
  const review = await unlandedReview(repo, target);
  if (review)
    await carry(
      repo,
      {
        commit: review,
        target,
        method: "merge",
        message: `Merge branch '${REVIEW_BRANCH}' into ${target}`,
        confinement,
      },
      `${REVIEW_BRANCH} cannot land on ${target}`,
    );
  await dismissCourier(repo);
  return review !== undefined;
}

async function carry(repo: Repo, delivery: Delivery, failure: string): Promise<void> {
  const { method, message, confinement } = delivery;
  const { session, head } = await courierFor(repo, delivery);
  if (confinement) markConfined(adminDirOfSession(repo.here.commonDir, session), confinement);
  await submit(repo, session, { commit_sha: head, method, message }).catch((error) => {
    if (!(error instanceof Refusal) || error.code === "CANCELLED") throw error;
    throw new Refusal(
      error.code,
      `${failure}: ${error.message}. Mend and commit it in ${session.worktree}, then run again`,
      {
        details: error.details,
        next: error.next.filter(({ id }) => id !== "land"),
      },
    );
  });
}

/** One from an earlier run is used again if the owner may have mended this very delivery in it. */
async function courierFor(repo: Repo, { commit, target }: Delivery): Promise<{ session: Session; head: string }> {
  const earlier = await openSessionBy(repo.store, "branch", courierBranch(repo));
  const head = earlier && (await resolveCommit(inRepository(repo), HEADS + courierBranch(repo)));
  if (earlier?.target === target && head && (await isAncestor(inRepository(repo), commit, head)))
    return { session: earlier, head };
  if (earlier) await discardSession(repo, earlier, {});
  const { session } = await createSession(
    { ...repo, progress: () => {} },
    await planCreate(repo, { branch: courierBranch(repo), target, base: commit }),
    {},
  );
  return { session, head: commit };
}

/** Closing refuses one that holds work of the owner's, and that one stays. */
async function dismissCourier(repo: Repo): Promise<void> {
  const courier = await openSessionBy(repo.store, "branch", courierBranch(repo));
  if (courier) await closeSession(repo, courier).catch((error) => error instanceof Refusal || Promise.reject(error));
}
