import { Refusal } from "../contract/refusal.ts";
import { namedSession } from "../ownership/select.ts";
import type { Attempt } from "../tasks/attempt.ts";
import { dispatchTask } from "../tasks/dispatch.ts";
import { plannedTask } from "../tasks/plan/plan.ts";
import { takeLease } from "../tasks/start.ts";
import { knownAttempt } from "../tasks/task-table.ts";
import { launchWorker } from "./launch.ts";
import type { Run } from "./run-state.ts";
import { UNSEEN_EXIT, windUp } from "./wind-up.ts";

/** Dispatches a queued task, and sees its worker through to a report. */
export async function employ(run: Run, task: string, freeSlot: () => void): Promise<void> {
  const { repo, budget, tally } = run;
  const granted = budget?.grant(Math.min(run.jobs, tally.unfinished()));
  if (budget && granted === undefined)
    throw new Refusal("LIMIT_EXCEEDED", "--max-cost is spent", { details: { limit: "max_cost" } });
  let attempt: Attempt | undefined;
  let exit = UNSEEN_EXIT;
  try {
    attempt = await dispatch(run, task);
    await takeLease(repo, run, attempt);
    tally.enter(task, "working", `${task}: attempt ${attempt.attempt} started, with ${attempt.model.agent}`);
    exit = await launchWorker(run, attempt, await namedSession(repo.store, attempt.session_id), granted);
  } finally {
    const cost = attempt ? (exit.outcome?.costUsd ?? "unknown") : undefined;
    tally.spend(task, cost);
    // Before the slot is freed, so that the next worker can have what this one did not spend.
    if (granted !== undefined) budget?.settle(granted, cost ?? 0);
    if (attempt) {
      freeSlot();
      await windUp(run, attempt, exit);
    }
  }
}

async function dispatch(
  { repo, plan, tally, agentFor, sandbox, branch, upstream }: Run,
  task: string,
): Promise<Attempt> {
  const planned = plannedTask(plan, task);
  const { name, client, version } = await agentFor(planned.spec);
  const launch = { agent: name, client: client?.name ?? null, version, sandboxed: sandbox || planned.spec.sandbox };
  tally.enter(task, "starting");
  const dispatched = await dispatchTask(repo, plan, planned, { target: branch, upstream, launch });
  tally.warn(dispatched.warnings);
  return knownAttempt(repo.store, dispatched);
}
