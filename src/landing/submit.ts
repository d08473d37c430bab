import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "../contract/ids.ts";
import { asRefusal, Refusal, revivedRefusal } from "../contract/refusal.ts";
import { acrossHosts, whileSeenAlive } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { listIntents } from "../store/intents.ts";
import { withLock } from "../store/lock.ts";
import { landAction } from "./actions.ts";
import { leadRound } from "./lead.ts";
import type { LandIntent } from "./move-target.ts";
import { entryLock, queueLock, queueName } from "./queue-locks.ts";
import { entryById, insertEntry, isOpen, type Landed, moveEntry, type QueueEntry } from "./queue-table.ts";

const POLL_MS = 30;
const MOVE_PATIENCE_MS = 5000;

/** Joins the queue and returns once the entry has landed. There is no daemon: whichever submitter gets the lock leads. */
export function submit(
  caller: Repo,
  session: Session,
  request: Pick<QueueEntry, "commit_sha" | "method" | "message">,
): Promise<Landed> {
  const { session_id, branch, target } = session;
  const entry_id = newId(caller);
  return whileSeenAlive(caller, entryLock(caller, entry_id), async (repo) => {
    const isDecided = async (): Promise<boolean> =>
      [await entryById(repo.store, entry_id)].some((entry) => !entry || !isOpen(entry));
    await repo.store.write((tx) =>
      insertEntry(tx, {
        entry_id,
        session_id,
        branch,
        target,
        ...request,
        state: "waiting",
        outcome: null,
        created_at: tx.now,
        updated_at: tx.now,
      }),
    );

    let interruption: Refusal | undefined;
    try {
      while (!(await isDecided())) await leadOrWait(repo, target, isDecided);
    } catch (error) {
      interruption = asRefusal(error);
      await repo.store.write((tx) => moveEntry(tx, { entry_id }, "withdrawn"));
      await awaitMoveOf(repo, target, entry_id);
    }
    const outcome = (await entryById(repo.store, entry_id))?.outcome;
    if (outcome && "landed_sha" in outcome) return outcome;
    const refusal = outcome
      ? revivedRefusal(outcome)
      : (interruption ?? new Refusal("CANCELLED", "The entry was withdrawn"));
    throw refusal.next.length > 0
      ? refusal
      : new Refusal(refusal.code, refusal.message, {
          details: refusal.details,
          next: [landAction({ branch, ...request }, "Then land again")],
        });
  });
}

/** A move that has begun cannot be withdrawn from, so its end decides what the submitter is told. */
async function awaitMoveOf(repo: Repo, target: string, entryId: string): Promise<void> {
  for (let waited = 0; waited < MOVE_PATIENCE_MS; waited += POLL_MS) {
    const moves = (await listIntents(repo.store, queueName(target))) as LandIntent[];
    if (!moves.some(({ plan }) => plan.landed.some(([id]) => id === entryId))) return;
    await sleep(POLL_MS);
  }
}

/** Waits for the queue's lock and leads a round, unless another leader decides the entry first. */
async function leadOrWait(repo: Repo, target: string, isDecided: () => Promise<boolean>): Promise<void> {
  const stopWaiting = new AbortController();
  const watching = (async () => {
    for (const nextChange = repo.store.watch(POLL_MS); !stopWaiting.signal.aborted; ) {
      await nextChange(stopWaiting.signal).catch(() => sleep(POLL_MS));
      // If the store fails, the caller's own reading reports it.
      if (await isDecided().catch(() => true)) stopWaiting.abort();
    }
  })();
  let leading = false;
  try {
    await withLock(
      { ...repo, signal: AbortSignal.any([repo.signal, stopWaiting.signal]) },
      queueLock(repo, target),
      async (locked) => {
        leading = true;
        stopWaiting.abort();
        if (!(await isDecided()))
          await acrossHosts({ ...locked, signal: repo.signal }, queueLock(repo, target), { wait: true }, (leader) =>
            leadRound(leader, target),
          );
      },
    );
  } catch (error) {
    if (leading || !stopWaiting.signal.aborted) throw error;
  } finally {
    stopWaiting.abort();
    await watching;
  }
}
