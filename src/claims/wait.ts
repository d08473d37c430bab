import * as v from "valibot";
import { Strings } from "../contract/fields.ts";
import { newId } from "../contract/ids.ts";
import { excerpt } from "../contract/limits.ts";
import { Refusal, revivedRefusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { whileSeenAlive } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import { namedSession, reloadSession, requireActive } from "../ownership/select.ts";
import { logEvent } from "../store/events.ts";
import type { Reader } from "../store/store.ts";
import type { WantedClaim } from "./claim.ts";
import type { Claimant } from "./claimant.ts";
import { type ClaimSetChange, decideEdit } from "./edit.ts";
import { blockersOf } from "./wait-order.ts";
import { nextToAnswer, readQueue, serveWaiters, waiterLock } from "./wait-queue.ts";
import { deleteWaiter, insertWaiter, outcomeOf } from "./waiter-table.ts";

const POLL_MS = 15;
/** A release serves the queue by itself. A waiter's death does not, so the others look now and then. */
const REVIEW_MS = 500;
/** Any waiter's look serves them all, so in a long queue each looks less often. */
const REVIEW_MS_PER_WAITER = 150;

export const Wait = v.object({
  waiter_id: v.string(),
  session_id: v.string(),
  branch: v.string(),
  resources: Strings,
  waiting_for: Strings,
  since: v.string(),
});
export type Wait = v.InferOutput<typeof Wait>;

/** Who waits for whom, by branch. */
export async function listWaits(repo: Repo, reader: Reader): Promise<Wait[]> {
  const { queue } = await readQueue(repo, reader);
  const blockers = blockersOf(queue);
  const waits: Wait[] = [];
  for (const [index, { waiter, claimant }] of queue.entries()) {
    const waiting_for = [];
    for (const id of blockers[index] ?? []) waiting_for.push((await namedSession(reader, id)).branch);
    const { waiter_id, session_id, request, created_at } = waiter;
    waits.push({
      waiter_id,
      session_id,
      branch: claimant.branch,
      resources: request.want.map(({ resource }) => resource),
      waiting_for,
      since: created_at,
    });
  }
  return waits;
}

/** Queues for all the claims at once, holding none of them meanwhile. */
export function waitForClaims(
  caller: Repo,
  claimant: Claimant,
  want: WantedClaim[],
  timeoutSeconds = Number.POSITIVE_INFINITY,
): Promise<ClaimSetChange> {
  const { session_id, shared, place } = claimant;
  const waiter_id = newId(caller);
  const deadline = caller.now().getTime() + timeoutSeconds * 1000;
  const ownWait = async (repo: Repo, reader: Reader): Promise<Wait | undefined> =>
    (await listWaits(repo, reader)).find((wait) => wait.waiter_id === waiter_id);

  return whileSeenAlive(caller, waiterLock(caller, waiter_id), async (repo) => {
    const wait = await repo.store.write(async (tx) => {
      // Only what it lacks can keep it waiting, so asking again for what it holds never queues.
      const { add } = await decideEdit(tx, requireActive(await reloadSession(tx, claimant)), { want, keepModes: true });
      await insertWaiter(tx, {
        waiter_id,
        session_id,
        request: { want: add, shared, place },
        outcome: null,
        created_at: tx.now,
      });
      await serveWaiters(repo, tx);
      const queued = await ownWait(repo, tx);
      if (queued)
        await logEvent(tx, session_id, "wait.started", { waiting_for: queued.waiting_for, ...excerpt("claims", add) });
      return queued;
    });
    if (wait) {
      repo.progress(`Waiting for ${some(wait.waiting_for)} to release ${some(wait.resources)}`);
      await awaitAnswer(repo, waiter_id, deadline);
    }

    // An answer that has come is only read. Its row goes with the next change to the queue.
    const outcome =
      (await outcomeOf(repo.store, waiter_id)) ??
      (await repo.store.write(async (tx) => {
        const [late, blocked] = [await outcomeOf(tx, waiter_id), await ownWait(repo, tx)];
        await deleteWaiter(tx, waiter_id);
        await logEvent(tx, session_id, "wait.ended");
        await serveWaiters(repo, tx);
        return late ?? gaveUp(repo, blocked, timeoutSeconds);
      }));
    if (outcome instanceof Refusal) throw outcome;
    if ("code" in outcome) throw revivedRefusal(outcome);
    return outcome;
  });
}

async function awaitAnswer(repo: Repo, waiterId: string, deadline: number): Promise<void> {
  const nextChange = repo.store.watch(POLL_MS);
  let nextReview = repo.now().getTime() + REVIEW_MS;
  while (!repo.signal.aborted && repo.now().getTime() < deadline && !(await outcomeOf(repo.store, waiterId))) {
    await nextChange(repo.signal);
    if (repo.now().getTime() < nextReview) continue;
    const { queue } = await repo.store.read((reader) => readQueue(repo, reader));
    if (!queue.some(({ waiter }) => waiter.waiter_id === waiterId) && !(await outcomeOf(repo.store, waiterId)))
      throw new Refusal(
        "STORE_UNAVAILABLE",
        "The wait lost its place while the store could not be reached. Nothing was claimed",
      );
    if (nextToAnswer(queue)) await repo.store.write((tx) => serveWaiters(repo, tx));
    nextReview = repo.now().getTime() + Math.max(REVIEW_MS, queue.length * REVIEW_MS_PER_WAITER);
  }
}

function gaveUp(repo: Repo, wait: Wait | undefined, seconds: number): Refusal {
  const { resources = [], waiting_for = [] } = wait ?? {};
  const more = {
    details: { ...excerpt("resources", resources), waiting_for },
    next: [{ id: "see-waits", why: "See who waits for whom", argv: ["status"] }],
  };
  if (repo.signal.aborted) return new Refusal("CANCELLED", "Interrupted; nothing was claimed", more);
  return new Refusal(
    "CLAIM_WAIT_TIMEOUT",
    `After ${seconds} s, ${some(resources)} still waits for ${some(waiting_for)}. Nothing was claimed`,
    more,
  );
}
