import pLimit from "p-limit";
import { extendLease, leaseOf } from "../../claims/lease-table.ts";
import type { Config } from "../../contract/config.ts";
import { uninterruptible } from "../../contract/context.ts";
import { newId } from "../../contract/ids.ts";
import { LIMITS } from "../../contract/limits.ts";
import { asRefusal } from "../../contract/refusal.ts";
import { some } from "../../contract/wording.ts";
import { resumeIfInterrupted } from "../../ownership/locks.ts";
import { sessionById } from "../../ownership/session-table.ts";
import { hasEventSince, lastEventId, logEvent } from "../../store/events.ts";
import { listIntents } from "../../store/intents.ts";
import type { Reader } from "../../store/store.ts";
import { taskRecord } from "../../tasks/task-table.ts";
import { COORDINATOR_LOCK } from "../locks.ts";
import { TURNS_PER_JOB } from "../schedule.ts";
import { windUpOrphans } from "../wind-up.ts";
import {
  answerOffer,
  isStillTaken,
  leaseOffer,
  nextOffer,
  type Outcome,
  returnOffers,
  type Taken,
} from "./offer-table.ts";
import { type Host, workOffer } from "./offered-turn.ts";

const POLL_MS = 40;
const BEATS_PER_LEASE = 4;

export function hostLeaseSeconds({ lease = Infinity }: Config): number {
  return Math.min(lease, LIMITS.host_lease_seconds);
}

/**
 * Takes offered tasks and works them, until the signal aborts or, with `untilDone`, a run has ended.
 * The caller holds this host's work lock, so whatever the store still shows as this host's was a dead process's.
 */
export async function takeOffers(
  given: Omit<Host, "withSlot">,
  untilDone = false,
  onOutcome: (task: string, outcome: Outcome | undefined) => void = () => {},
): Promise<void> {
  const { repo, jobs } = given;
  const { store } = repo;
  const slots = pLimit(jobs);
  const host: Host = {
    ...given,
    withSlot: (work) =>
      new Promise((resolve, reject) => {
        void slots(() => new Promise<void>((freeSlot) => void work(freeSlot).then(resolve, reject).finally(freeSlot)));
      }),
  };
  const seconds = hostLeaseSeconds(given.config);
  const turns = new Map<Taken, { lost: AbortController; ended: Promise<unknown> }>();
  await windUpOrphans(given);
  await store.write(returnOffers);
  const firstEvent = await lastEventId(store);

  const begin = (taken: Taken): void => {
    const lost = new AbortController();
    const ended = host
      .withSlot((freeSlot) => workOffer(host, taken, lost, freeSlot))
      .then((outcome) => conclude(host, taken, outcome, lost.signal.aborted).then(() => onOutcome(taken.task, outcome)))
      .catch((error) => host.tally.show(`${taken.task}: ${asRefusal(error).message}`))
      .finally(() => turns.delete(taken));
    turns.set(taken, { lost, ended });
  };
  const stopBeating = beat(host, turns, seconds);
  try {
    for (const nextChange = store.watch(POLL_MS); !repo.signal.aborted; ) {
      const isCoordinated = await store.isHeldOnAnyHost(COORDINATOR_LOCK);
      // The coordinator's lock alone cannot tell, since an outage frees it too.
      if (untilDone && turns.size === 0 && !isCoordinated && (await hasEventSince(store, "run.ended", firstEvent)))
        break;
      const hasRoom = slots.activeCount + slots.pendingCount < jobs && turns.size < jobs * TURNS_PER_JOB;
      const taken = isCoordinated && hasRoom && (await take(host, seconds, [...turns.keys()]));
      if (taken) begin(taken);
      else await nextChange(repo.signal);
    }
  } finally {
    await Promise.all([...turns.values()].map(({ ended }) => ended));
    stopBeating();
  }
  await store.write(returnOffers);
}

async function take({ repo, agents }: Host, seconds: number, underWay: readonly Taken[]): Promise<Taken | undefined> {
  const find = async (reader: Reader): ReturnType<typeof nextOffer> => {
    const offer = await nextOffer(reader, [...agents.keys()]);
    // Its own earlier turn has to end first, or two workers would share a worktree.
    return underWay.some(({ task }) => task === offer?.task) ? undefined : offer;
  };
  if (!(await find(repo.store))) return undefined;
  const taker = newId(repo);
  return repo.store.write(async (tx) => {
    const offer = await find(tx);
    if (!offer) return undefined;
    await leaseOffer(tx, { ...offer, taker }, seconds);
    await logEvent(tx, null, "task.taken", { task: offer.task, host: tx.host });
    return { ...offer, taker };
  });
}

/** Renews this host's leases, and stops each turn whose task was stopped, or whose offer was withdrawn or has gone to another host. */
function beat(
  { repo: { store } }: Host,
  turns: ReadonlyMap<Taken, { lost: AbortController }>,
  seconds: number,
): () => void {
  let isBeating = false;
  const renew = (): Promise<void> =>
    store.write(async (tx) => {
      for (const [taken, { lost }] of turns) {
        const { state, session_id } = await taskRecord(tx, taken.task);
        if (state === "stopped" || !(await isStillTaken(tx, taken))) {
          lost.abort();
          continue;
        }
        await leaseOffer(tx, taken, seconds);
        const lease =
          session_id !== null && !(await sessionById(tx, session_id))?.elsewhere && (await leaseOf(tx, session_id));
        if (lease) await extendLease(tx, lease);
      }
    });
  const timer = setInterval(
    async () => {
      if (isBeating || turns.size === 0) return;
      isBeating = true;
      // The turns meet the same failure, and report it.
      await renew().catch(() => {});
      isBeating = false;
    },
    Math.min(2000, (seconds * 1000) / BEATS_PER_LEASE),
  );
  return () => clearInterval(timer);
}

async function conclude(host: Host, taken: Taken, outcome: Outcome | undefined, isLost: boolean): Promise<void> {
  const repo = uninterruptible(host.repo);
  if (outcome) await repo.store.write((tx) => answerOffer(tx, taken, outcome));
  if (!isLost) return;
  // The fence kept the turn from recording even its own end.
  for (const { owner } of await listIntents(repo.store)) await resumeIfInterrupted(repo, owner);
  const kept = await windUpOrphans({ ...host, repo }, taken.task);
  await repo.store.write((tx) => returnOffers(tx, taken.taker));
  host.tally.enter(
    taken.task,
    "left",
    `${taken.task}: this host no longer has it${kept.length > 0 ? `. Its work is kept on ${some(kept)}` : ""}`,
  );
}
