import { isDeepStrictEqual } from "node:util";
import { asRefusal, Refusal, revivedRefusal } from "../../contract/refusal.ts";
import { sessionById } from "../../ownership/session-table.ts";
import { logEvent } from "../../store/events.ts";
import { checksOf, plannedTask } from "../../tasks/plan/plan.ts";
import type { TaskSpec } from "../../tasks/plan/spec.ts";
import { readAsPlanned } from "../../tasks/plan/task-file.ts";
import { taskRecord } from "../../tasks/task-table.ts";
import { workLockName } from "../locks.ts";
import type { Run } from "../run-state.ts";
import type { TurnEnd } from "../schedule.ts";
import { idleNotice } from "./idle-notice.ts";
import {
  deleteOffer,
  insertOffer,
  type Outcome,
  type Progress,
  readProgress,
  type Terms,
  withdrawOffers,
} from "./offer-table.ts";
import { hostLeaseSeconds } from "./take-offers.ts";

const POLL_MS = 40;
const PHASES = {
  running: "working",
  reported: "auditing",
  accepted: "landing",
  correction: "failed",
  blocked: "failed",
} as const;

export interface Delegation {
  /** Offers a task to the team's hosts, and waits for what became of it. */
  turn(task: string): Promise<TurnEnd>;
  /** Withdraws what is still on offer, which also stops its workers. */
  close(): Promise<void>;
}

/** `open` holds the tasks that are still to do, by priority. Hosts go on with those that a dead coordinator offered on the same terms. */
export async function openDelegation(
  run: Run,
  open: readonly TaskSpec[],
  agentOf: (spec: TaskSpec) => string,
): Promise<Delegation> {
  const { repo, tally, budget } = run;
  const rank = new Map(open.map(({ task }, place) => [task, place]));
  const agentFor = (task: string): string => agentOf(plannedTask(run.plan, task).spec);
  // What the dead one granted is no part of this run's budget.
  const inherited = await repo.store.write((tx) =>
    withdrawOffers(
      tx,
      ({ task, agent, terms }) =>
        !budget && rank.has(task) && agent === agentFor(task) && isDeepStrictEqual(terms, termsOf(run, task)),
    ),
  );
  const waiting = new Map<string, { answer(outcome: Outcome | undefined): void; last?: Progress }>();
  const closing = new AbortController();
  const stopped = AbortSignal.any([repo.signal, closing.signal]);

  const noticeIdle = idleNotice(run);
  const watching = (async () => {
    try {
      for (const nextChange = repo.store.watch(POLL_MS); !stopped.aborted; await nextChange(stopped)) {
        const taken = await readProgress(repo.store);
        noticeIdle(taken.length > 0 ? [] : [...waiting.keys()].map(agentFor));
        for (const progress of taken) {
          const waiter = waiting.get(progress.task);
          if (!waiter) continue;
          if (progress.outcome) waiter.answer(progress.outcome);
          else showProgress(run, progress, waiter.last);
          waiter.last = progress;
        }
      }
    } finally {
      closing.abort();
      for (const { answer } of waiting.values()) answer(undefined);
    }
  })();
  watching.catch(() => {});

  const turn = async (task: string): Promise<TurnEnd> => {
    const granted = budget?.grant(tally.unfinished());
    if (budget && granted === undefined) {
      tally.leave(task, new Refusal("LIMIT_EXCEEDED", "--max-cost is spent"), true);
      return "held";
    }
    if (!inherited.delete(task)) await offer(run, task, rank.get(task) ?? 0, agentFor(task), granted);
    const outcome = stopped.aborted
      ? undefined
      : await new Promise<Outcome | undefined>((answer) => waiting.set(task, { answer }));
    const host = waiting.get(task)?.last?.host;
    waiting.delete(task);
    if (granted !== undefined) budget?.settle(granted, outcome?.costUsd ?? (outcome?.end === "held" ? 0 : "unknown"));
    if (!outcome) return "left";
    await repo.store.write((tx) => deleteOffer(tx, task));
    tally.spend(task, outcome.costUsd);
    tally.warn(outcome.warnings);
    if (outcome.end === "done") tally.enter(task, "landed", `${task}: accepted on ${host}, and on ${run.branch}`);
    else if (outcome.refusal) tally.leave(task, revivedRefusal(outcome.refusal), outcome.end === "held");
    return outcome.end;
  };

  return {
    turn: (task) =>
      turn(task).catch((error) => {
        if (!repo.signal.aborted) tally.leave(task, asRefusal(error), false);
        return "left";
      }),
    async close() {
      closing.abort();
      await watching.finally(() =>
        repo.store.write((tx) => withdrawOffers(tx).then(() => logEvent(tx, null, "run.ended"))),
      );
    },
  };
}

function termsOf({ plan, branch, sandbox }: Run, task: string): Terms {
  const planned = plannedTask(plan, task);
  return { text: readAsPlanned(planned).text, verify: checksOf(plan, planned.spec), branch, sandbox };
}

function offer(run: Run, task: string, priority: number, agent: string, maxCostUsd: number | undefined): Promise<void> {
  const { repo, config } = run;
  const terms = { ...termsOf(run, task), maxCostUsd };
  return repo.store.write(async (tx) => {
    // The host that has its worktree comes first, since that may hold work that no other can see.
    const session = await sessionById(tx, (await taskRecord(tx, task)).session_id ?? "");
    const isAtHome = session?.state === "active" && (await tx.isHeldOnAnyHost(workLockName(session.host)));
    await insertOffer(
      tx,
      { task, priority, agent, terms },
      isAtHome ? { host: session.host, seconds: hostLeaseSeconds(config) } : undefined,
    );
  });
}

function showProgress({ tally }: Run, { task, host, state, attempt }: Progress, last: Progress | undefined): void {
  if (last?.host === host && last.state === state && last.attempt === attempt) return;
  const phase = state !== null && state in PHASES ? PHASES[state as keyof typeof PHASES] : "starting";
  tally.enter(task, phase, state === "running" ? `${task}: attempt ${attempt} started on ${host}` : undefined);
}
