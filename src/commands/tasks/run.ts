import * as v from "valibot";
import { taskWord } from "../../claims/fence.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, Name, optional, text, wholeNumber } from "../../contract/fields.ts";
import { enforceLimit, LIMITS } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import { done, line, note, toned, type View } from "../../contract/view.ts";
import { count, shortLine } from "../../contract/wording.ts";
import { requireGitVersion } from "../../git/version.ts";
import { stemOf } from "../../markdown/files.ts";
import { teamRemoteOf } from "../../ownership/target-copy.ts";
import { RunResult } from "../../runner/result.ts";
import { previewRun, runPlan } from "../../runner/run.ts";
import { selectTasks } from "../../runner/selection.ts";
import { costCell, timeCell } from "../../runner/tally.ts";
import { SANDBOX_CODES } from "../../sandbox/probe.ts";
import { requireNoRestriction } from "../../tasks/health/gate.ts";
import { ADD_TASK, readPlan, requireSound } from "../../tasks/plan/plan.ts";
import { requireCoordinator } from "../../tasks/roles.ts";
import { taskRows } from "../../tasks/task-table.ts";
import { withStoreMade } from "../shared/repository.ts";
import { findAgents } from "./agents.ts";
import { withTasks } from "./shared.ts";
import { taskStateCell } from "./views.ts";

function table({ tasks, dry_run }: RunResult): View {
  return [
    {
      columns: ["task", "state", "attempts", "time", "cost", "note"],
      rows: tasks.map(({ task, state, attempts, landed, seconds, cost_usd, reason }) => [
        task,
        landed && !dry_run ? toned("good", "landed") : taskStateCell(state),
        attempts || null,
        timeCell(seconds),
        costCell(cost_usd),
        reason && shortLine(reason, 160),
      ]),
    },
  ];
}

function view(result: RunResult): View {
  const { branch, target, tasks, dry_run } = result;
  const open = tasks.filter(({ state }) => state !== "accepted").length;
  if (dry_run)
    return [
      ...table(result),
      note(`${count(open, "task")} would be worked on, in this order, for ${branch}. Nothing was changed.`),
    ];
  return [
    ...table(result),
    tasks.length === 0
      ? note("No task has a scope, so there was nothing to run.")
      : done(`${count(tasks.length, "task")} accepted. The work is on ${branch}`),
    result.awaits_review &&
      line(toned("dim", `${target} has not moved. Read the work with \`git diff ${target}...${branch}\`.`)),
    result.awaits_review && { commands: [{ why: `Land it on ${target}`, argv: ["run", "--land"] }] },
  ];
}

export const command = defineCommand({
  summary: "Work the plan with many agents: dispatch, audit, retry and land",
  description:
    "Accepted work lands on hedgerow/review, for you to read. Only --land moves the real target. Run it again after any interruption: nothing that was accepted is repeated.",
  effect: "write",
  input: {
    tasks: optional(v.array(Name), "Only these tasks, and what they wait for", { flag: "", value: "task" }),
    jobs: wholeNumber(
      0,
      `How many workers run at once on this host. In a team, 0 leaves all to the others. Default: ${LIMITS.default_jobs}`,
    ),
    agent: text(
      "name",
      "The agent for tasks that name none: claude, codex or a configured one. Default: the only one there is",
    ),
    land: flag("Land what waits on the review branch, then work on the target directly"),
    sandbox: flag("Run every worker in the sandbox"),
    max_cost: optional(
      v.pipe(v.number("must be a number"), v.gtValue(0, "must be more than 0")),
      "The most that this run may spend, in US dollars",
      { value: "usd" },
    ),
    offline: flag("Do not fetch the target's upstream first"),
    dry_run: flag("Check the plan and the agents, and show the order"),
  },
  positional: "tasks",
  result: RunResult,
  codes: [
    "NO_BOARD",
    "NO_MATCH",
    "INVALID_PLAN",
    "TASK_NOT_READY",
    "NOT_COORDINATOR",
    "COORDINATOR_BUSY",
    "AGENT_NOT_FOUND",
    "INVALID_BASE_REF",
    "BRANCH_ALREADY_EXISTS",
    "FETCH_FAILED",
    "PUSH_FAILED",
    "LAND_CONFLICT",
    "VERIFY_FAILED",
    "TARGET_DIRTY",
    "WORKTREE_IN_USE",
    ...SANDBOX_CODES,
    "TASKS_UNFINISHED",
  ],
  run: (ctx, input) =>
    withTasks(ctx, async (found, opened) => {
      const { tasks = [], jobs, land, sandbox, offline, max_cost, agent } = input;
      enforceLimit("jobs", jobs ?? 1);
      if (jobs === 0 && !teamRemoteOf(found))
        throw new Refusal("INVALID_ARGUMENT", "--jobs 0 needs a team, whose other hosts do the work");
      await requireCoordinator(found);
      const plan = requireSound(await readPlan(found));
      if (plan.tasks.size + plan.archived.size === 0)
        throw new Refusal("NO_BOARD", `There is no task in ${plan.records.folder}/tasks`, { next: [ADD_TASK] });
      const named = tasks.map(stemOf);
      const specs = await selectTasks(plan, named);
      const rows = await taskRows(found.store);
      const agents = await findAgents(found, plan, specs, rows, input);
      const flags = Object.entries({ jobs, agent, "max-cost": max_cost, land, sandbox, offline }).flatMap(
        ([name, value]) =>
          value === undefined || value === false ? [] : value === true ? `--${name}` : `--${name}=${value}`,
      );
      const request = {
        ...agents,
        plan,
        specs,
        named,
        jobs,
        land,
        sandbox,
        offline,
        maxCostUsd: max_cost,
        argv: ["run", ...named.map(taskWord), ...flags],
      };
      if (input.dry_run) return previewRun(found, request);
      if (opened.foundVersion === 0) await requireGitVersion(found);
      await requireNoRestriction(found, plan.layout.config);
      return withStoreMade(found, opened, (repo) => runPlan(repo, request));
    }),
  view,
  viewFaults: (result) => [
    ...table(result),
    ...result.warnings.map((warning) => line(toned("warn", "warning:"), warning)),
  ],
});
