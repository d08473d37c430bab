import { Refusal, storedRefusal } from "../contract/refusal.ts";
import { isAlive, namedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import { namedSession, requireActive } from "../ownership/select.ts";
import { logEvent } from "../store/events.ts";
import type { Lock } from "../store/lock.ts";
import type { Reader, Transaction } from "../store/store.ts";
import { nearbyClaims } from "./claim-table.ts";
import type { Claimant } from "./claimant.ts";
import { conflictsWith } from "./conflict.ts";
import { applyPlan, decideEdit, describeChange } from "./edit.ts";
import { blockersOf, findDeadlock, type Position } from "./wait-order.ts";
import { answerWaiter, deleteWaiter, listWaiters, type QueuedWaiter, type Waiter } from "./waiter-table.ts";

/** Held by the waiting process. A request whose lock is free has lost its waiter. */
export function waiterLock(repo: Repo, waiterId: string): Lock {
  return { ...namedLock(repo, `waiter-${waiterId}`, "a waiting claim"), singleUse: true };
}

export interface Waiting extends Position {
  waiter: QueuedWaiter;
  claimant: Claimant;
}

/** The requests that still wait, in order, and the ones whose process is gone. */
export async function readQueue(repo: Repo, reader: Reader): Promise<{ queue: Waiting[]; dead: QueuedWaiter[] }> {
  const nearby = nearbyClaims(reader);
  const queue: Waiting[] = [];
  const dead: QueuedWaiter[] = [];
  for (const waiter of await listWaiters(reader)) {
    if (!(await isAlive(reader, waiterLock(repo, waiter.waiter_id)))) dead.push(waiter);
    if (waiter.answered || dead.at(-1) === waiter) continue;
    const { want, ...rules } = waiter.request;
    const claimant = { ...(await namedSession(reader, waiter.session_id)), ...rules };
    const holders = new Set<string>();
    for (const wanted of want)
      for (const held of await nearby(wanted)) if (conflictsWith(held, wanted, claimant)) holders.add(held.session_id);
    const earlier = queue.filter(({ session, waiter: { request } }) =>
      request.want.some((theirs) =>
        want.some((wanted) => conflictsWith({ ...theirs, session_id: session }, wanted, claimant)),
      ),
    );
    queue.push({
      waiter,
      claimant,
      session: waiter.session_id,
      holders: [...holders],
      earlier: earlier.map(({ session }) => session),
    });
  }
  return { queue, dead };
}

/** The next request that can be answered: one whose session has ended, one that nothing blocks, or one that closes a circle. */
export function nextToAnswer(queue: readonly Waiting[]): { waiting: Waiting; cycle?: string[] } | undefined {
  const blockers = blockersOf(queue);
  const ready =
    queue.find(({ claimant }) => claimant.state === "closed") ??
    queue.find(({ claimant }, index) => claimant.state === "active" && blockers[index]?.length === 0);
  if (ready) return { waiting: ready };
  const deadlock = findDeadlock(queue);
  const waiting = deadlock && queue[deadlock.index];
  return waiting && { waiting, cycle: deadlock.cycle };
}

/** Whoever frees a claim hands it on in the same transaction, so that no later claim can slip in ahead of the queue. */
export async function serveWaiters(repo: Repo, tx: Transaction): Promise<void> {
  for (;;) {
    const { queue, dead } = await readQueue(repo, tx);
    for (const { waiter_id, session_id, answered } of dead) {
      await deleteWaiter(tx, waiter_id);
      if (!answered) await logEvent(tx, session_id, "wait.abandoned");
    }
    const next = nextToAnswer(queue);
    if (!next) return;
    const { waiting, cycle } = next;
    await answerWaiter(
      tx,
      waiting.waiter.waiter_id,
      cycle ? storedRefusal(await deadlockRefusal(tx, waiting, cycle)) : await grant(repo, tx, waiting),
    );
  }
}

async function grant(repo: Repo, tx: Transaction, { claimant, waiter }: Waiting): Promise<Waiter["outcome"]> {
  try {
    const plan = await decideEdit(tx, requireActive(claimant), { want: waiter.request.want, keepModes: true });
    return await describeChange(tx, claimant, await applyPlan(repo, tx, claimant, plan));
  } catch (error) {
    // These are raised before anything is written, and belong to the waiter, not to whoever serves it.
    if (error instanceof Refusal) return storedRefusal(error);
    throw error;
  }
}

async function deadlockRefusal(reader: Reader, { claimant }: Waiting, cycle: readonly string[]): Promise<Refusal> {
  const members = [];
  for (const id of cycle) members.push(await namedSession(reader, id));
  const branches = members.map(({ branch }) => branch);
  return new Refusal(
    "CLAIM_DEADLOCK",
    `These sessions would wait for each other for ever: ${[...branches, claimant.branch].join(" → ")}`,
    {
      details: { cycle: members.map(({ session_id, branch }) => ({ session_id, branch })) },
      next: [
        {
          id: "list-claims",
          why: `See what ${claimant.branch} holds, to release or hand off what ${branches.at(-1)} needs`,
          argv: ["session", "claims", claimant.branch],
        },
        { id: "land", why: "Or land its finished work, which frees its claims", argv: ["land", claimant.branch] },
      ],
    },
  );
}
