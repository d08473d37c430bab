import { LIMITS } from "../../contract/limits.ts";
import { asRefusal } from "../../contract/refusal.ts";
import { queueLock } from "../../landing/queue-locks.ts";
import { followLocally } from "../../landing/remote-target.ts";
import { readTarget } from "../../landing/target.ts";
import { sessionById } from "../../ownership/session-table.ts";
import { withLock } from "../../store/lock.ts";
import type { TaskSpec } from "../../tasks/plan/spec.ts";
import { taskRecord } from "../../tasks/task-table.ts";
import type { Agent } from "../agent.ts";
import { ifSole, workLockName } from "../locks.ts";
import type { Run } from "../run-state.ts";
import type { Scheduling } from "../schedule.ts";
import { openTally } from "../tally.ts";
import { openDelegation } from "./delegate.ts";
import { takeOffers } from "./take-offers.ts";

/** Has the team's hosts do the turns of a plan. This host is one of them, unless it has no jobs or a `work` of its own. */
export async function withTeam(
  run: Run,
  open: readonly TaskSpec[],
  agentNameOf: (spec: TaskSpec) => string,
  schedule: (turns: Pick<Scheduling, "jobs" | "turn">) => Promise<void>,
): Promise<void> {
  const { repo, tally } = run;
  repo.store.team?.waitOutOutages(repo.signal, tally.show);
  const agents = new Map<string, Agent>();
  for (const spec of run.jobs > 0 ? open : []) agents.set(agentNameOf(spec), await run.agentFor(spec));

  const delegation = await openDelegation(run, open, agentNameOf);
  const over = new AbortController();
  const own = { ...run, agents, tally: openTally({ ...repo, showLive: undefined }, []) };
  const taking =
    agents.size > 0 &&
    ifSole(repo, workLockName(repo.store.host), (locked) =>
      takeOffers({ ...own, repo: { ...locked, signal: AbortSignal.any([locked.signal, over.signal]) } }),
    ).catch((error) => tally.show(`This host takes no more tasks: ${asRefusal(error).message}`));
  try {
    await schedule({ jobs: LIMITS.open_offers, turn: delegation.turn });
  } finally {
    over.abort();
    await taking;
    await delegation.close();
  }
  if (!repo.signal.aborted) await followBranch(run, open);
}

/** So that the owner can read here what other hosts have landed. */
async function followBranch({ repo, branch }: Run, open: readonly TaskSpec[]): Promise<void> {
  const { sha } = await readTarget(repo, branch);
  for (const { task } of open) {
    // Moving a checkout is recorded under some session.
    const session = await sessionById(repo.store, (await taskRecord(repo.store, task)).session_id ?? "");
    if (session)
      return withLock(repo, queueLock(repo, branch), (locked) => followLocally(locked, session, branch, sha));
  }
}
