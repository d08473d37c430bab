import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { asRefusal, Refusal, storedRefusal } from "../../contract/refusal.ts";
import { parseMarkdown } from "../../markdown/document.ts";
import { withPassingFolder } from "../../ownership/passing-folder.ts";
import type { Repo } from "../../ownership/repo.ts";
import { fetchTarget, teamRemoteOf } from "../../ownership/target-copy.ts";
import type { Store } from "../../store/store.ts";
import type { Plan } from "../../tasks/plan/plan.ts";
import { readTask } from "../../tasks/plan/task-file.ts";
import { type Agent, requireCostKept } from "../agent.ts";
import { openBudget } from "../budget.ts";
import type { Run } from "../run-state.ts";
import type { TurnEnd } from "../schedule.ts";
import { takeTurn } from "../turn.ts";
import { endLostAttempt } from "./lost-attempt.ts";
import { isStillTaken, type Outcome, type Taken } from "./offer-table.ts";

/** What this host brings to every task that it takes. */
export type Host = Omit<Run, "branch" | "sandbox" | "budget" | "agentFor"> & {
  agents: ReadonlyMap<string, Agent>;
  /** Runs `work` with a slot, which it may free early. */
  withSlot<T>(work: (freeSlot: () => void) => Promise<T>): Promise<T>;
};

/** The remote may be out of reach for a while, as the database may. */
const PASSING = ["FETCH_FAILED", "PUSH_FAILED", "GIT_TIMEOUT"];
const PAUSES_MS = [500, 2000, 8000, 30_000];

/** Once the offer is another's, nothing more of this turn reaches the store: no report, no acceptance, no landing. */
function fenced(store: Store, taken: Taken, lost: AbortController): Store {
  return {
    ...store,
    write: (work) =>
      store.write(async (tx) => {
        if (await isStillTaken(tx, taken)) return work(tx);
        lost.abort();
        throw new Refusal("STALE_EPOCH", `This host has lost its lease on ${taken.task}`);
      }),
  };
}

/** A plan of the one task. The coordinator has seen to its dependencies. */
function planOf(host: Plan, { task, terms }: Taken, folder: string): Plan {
  const file = path.join(folder, "task.md");
  fs.writeFileSync(file, terms.text);
  const read = readTask(task, parseMarkdown(terms.text));
  return { ...host, tasks: new Map([[task, { ...read, spec: { ...read.spec, verify: terms.verify }, file }]]) };
}

/** Takes an offered task as far as it goes, retries included. Undefined when it was interrupted or lost. */
export function workOffer(
  host: Host,
  taken: Taken,
  lost: AbortController,
  freeFirstSlot: () => void,
): Promise<Outcome | undefined> {
  const { task, terms, agent } = taken;
  const { tally } = host;
  const signal = AbortSignal.any([host.repo.signal, lost.signal]);
  const repo: Repo = { ...host.repo, signal, store: fenced(host.repo.store, taken, lost) };
  return withPassingFolder(host.repo, async (folder) => {
    const run: Run = {
      ...host,
      repo,
      plan: planOf(host.plan, taken, folder),
      branch: terms.branch,
      sandbox: terms.sandbox,
      budget: terms.maxCostUsd === undefined ? undefined : openBudget(terms.maxCostUsd),
      jobs: 1,
      async agentFor() {
        const own = host.agents.get(agent) as Agent;
        return terms.maxCostUsd === undefined ? own : requireCostKept(own);
      },
    };
    const spentBefore = tally.entries.get(task)?.costUsd ?? 0;
    const pauses = [...PAUSES_MS];
    let end = await freshTurn(run, task, freeFirstSlot).finally(freeFirstSlot);
    while (!signal.aborted && end !== "done") {
      const pause = end === "left" && PASSING.includes(tally.entries.get(task)?.refusal?.code ?? "") && pauses.shift();
      if (pause) await sleep(pause, undefined, { signal }).catch(() => {});
      else if (end !== "again") break;
      end = await host.withSlot((freeSlot) => freshTurn(run, task, freeSlot));
    }
    if (end === "again" || (signal.aborted && end !== "done")) return undefined;
    const { refusal, costUsd } = tally.entries.get(task) ?? {};
    const warnings = [...tally.warnings];
    tally.warnings.clear();
    return {
      end,
      refusal: refusal && storedRefusal(refusal),
      costUsd: costUsd === undefined ? undefined : costUsd - spentBefore,
      warnings,
    };
  });
}

async function freshTurn(run: Run, task: string, freeSlot: () => void): Promise<TurnEnd> {
  const { repo, branch, tally } = run;
  try {
    // A host may have pushed a landing and died before it could record it.
    await fetchTarget(repo, teamRemoteOf(repo) ?? "", branch);
    await endLostAttempt(run, task);
  } catch (error) {
    if (!repo.signal.aborted) tally.leave(task, asRefusal(error), false);
    return "left";
  }
  return takeTurn(run, task, freeSlot);
}
