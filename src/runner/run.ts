import pLimit from "p-limit";
import { uninterruptible } from "../contract/context.ts";
import { LIMITS } from "../contract/limits.ts";
import { asRefusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import { anyFolding } from "../ownership/session-table.ts";
import { teamRemoteOf } from "../ownership/target-copy.ts";
import { removeAuditWorktrees } from "../tasks/audit/rerun.ts";
import { baseOf, fetchUpstream, REVIEW_BRANCH, reviewTip, type Start } from "../tasks/base.ts";
import type { Plan } from "../tasks/plan/plan.ts";
import type { TaskSpec } from "../tasks/plan/spec.ts";
import { absentFrom } from "../tasks/presence.ts";
import { siteOf } from "../tasks/site.ts";
import { type TaskRow, taskRows, untouchedTask } from "../tasks/task-table.ts";
import { type Agent, workerEnvironment } from "./agent.ts";
import { openBudget } from "./budget.ts";
import { clashTest } from "./clash.ts";
import { tidy } from "./deliver.ts";
import { busy, COORDINATOR_LOCK, ifSole } from "./locks.ts";
import { describeTasks, type RunResult, requireFinished } from "./result.ts";
import { landReview, realTarget, shareTargets, takeInTarget, unlandedReview } from "./review-branch.ts";
import type { Run } from "./run-state.ts";
import { type Scheduling, schedule } from "./schedule.ts";
import { passedOver } from "./selection.ts";
import { openTally, whileTicking } from "./tally.ts";
import { withTeam } from "./team/team-run.ts";
import { takeTurn } from "./turn.ts";
import { windUpOrphans } from "./wind-up.ts";

export interface RunRequest {
  plan: Plan;
  /** In the order of their priority. */
  specs: TaskSpec[];
  named: string[];
  agentFor(spec: TaskSpec): Promise<Agent>;
  agentNameOf(spec: TaskSpec): string;
  warnings: string[];
  jobs?: number;
  land?: boolean;
  sandbox?: boolean;
  offline?: boolean;
  maxCostUsd?: number;
  /** This command line, to suggest again. */
  argv: string[];
}

/** The tasks that are accepted and that the base holds. */
async function doneOn(
  repo: Repo,
  rows: ReadonlyMap<string, TaskRow>,
  specs: readonly TaskSpec[],
  start: Start,
): Promise<Set<string>> {
  const accepted = specs.flatMap(({ task }) => rows.get(task) ?? []).filter(({ state }) => state === "accepted");
  const absent = await absentFrom(repo, accepted, start);
  return new Set(accepted.map(({ task }) => task).filter((task) => !absent.has(task)));
}

export async function previewRun(repo: Repo, { plan, specs, named, land, warnings }: RunRequest): Promise<RunResult> {
  const target = await realTarget(repo, plan.layout);
  const review = await reviewTip(repo);
  const rows = await taskRows(repo.store);
  const done = await doneOn(repo, rows, specs, { target, upstream: null });
  if (review)
    for (const task of await doneOn(repo, rows, specs, { target: REVIEW_BRANCH, upstream: null })) done.add(task);
  return {
    branch: land ? target : REVIEW_BRANCH,
    target,
    dry_run: true,
    awaits_review: (await unlandedReview(repo, target)) !== undefined,
    tasks: describeTasks(specs, { rows, done, entries: new Map(), again: undefined, now: 0 }),
    warnings: [...warnings, ...passedOver(plan, rows, named)],
  };
}

/** Works the plan until nothing more can move. One run at a time coordinates a repository. */
export async function runPlan(caller: Repo, request: RunRequest): Promise<RunResult> {
  const result = await ifSole(caller, COORDINATOR_LOCK, (repo) => coordinate(repo, request));
  if (result) return requireFinished(result);
  throw await busy(caller, COORDINATOR_LOCK, "working this plan");
}

async function coordinate(caller: Repo, request: RunRequest): Promise<RunResult> {
  const { plan, specs, land = false, sandbox = false, jobs = LIMITS.default_jobs, argv } = request;
  const { layout } = plan;
  const target = await realTarget(caller, layout);
  const branch = land ? target : REVIEW_BRANCH;
  await shareTargets(caller, target);
  const upstream = request.offline ? null : await fetchUpstream(caller, layout, target, [...argv, "--offline"]);
  const landedReview =
    land && (await landReview(caller, target, sandbox ? (layout.config.sandbox?.network ?? "inherited") : undefined));
  if (!land) await takeInTarget(caller, target, await baseOf(caller, { target, upstream }));

  const before = await taskRows(caller.store);
  const done = await doneOn(caller, before, specs, { target: branch, upstream });
  const open = specs.filter(({ task }) => !done.has(task));
  caller.endProgress?.();
  const tally = openTally(
    caller,
    open.map(({ task }) => task),
  );
  if (landedReview) tally.show(`Landed ${REVIEW_BRANCH} on ${target}`);
  const run: Run = {
    ...siteOf(plan),
    repo: { ...caller, progress: () => {} },
    plan,
    branch,
    upstream,
    jobs,
    sandbox,
    agentFor: request.agentFor,
    env: workerEnvironment(caller),
    budget: request.maxCostUsd === undefined ? undefined : openBudget(request.maxCostUsd),
    audits: pLimit(jobs || 1),
    tally,
  };
  for (const task of done) await tidy(run, before.get(task) ?? untouchedTask(task));

  const asker = { session_id: "", folding: await anyFolding(caller.store), shared: layout.config.shared ?? {} };
  const work = ({ jobs: atOnce, turn }: Pick<Scheduling, "jobs" | "turn">): Promise<void> =>
    schedule({
      graph: new Map(open.map(({ task, after }) => [task, after])),
      jobs: atOnce,
      signal: caller.signal,
      clash: clashTest(open, asker),
      async turn(task, freeSlot) {
        const end = await turn(task, freeSlot);
        if (end === "done") done.add(task);
        return end;
      },
    });
  await whileTicking(
    tally,
    teamRemoteOf(caller)
      ? withTeam(run, open, request.agentNameOf, work)
      : windUpOrphans(run).then(() => work({ jobs, turn: (task, freeSlot) => takeTurn(run, task, freeSlot) })),
  );
  if (!caller.signal.aborted)
    await removeAuditWorktrees(caller, layout).catch((error) => tally.warn([asRefusal(error).message]));

  const rows = await taskRows(caller.store);
  return {
    branch,
    target,
    dry_run: false,
    awaits_review: !land && (await unlandedReview(uninterruptible(caller), target)) !== undefined,
    tasks: describeTasks(specs, { rows, done, entries: tally.entries, again: argv, now: caller.now().getTime() }),
    warnings: [...request.warnings, ...passedOver(plan, rows, request.named), ...tally.warnings],
  };
}
