import * as v from "valibot";
import { showTaskAction } from "../../claims/fence.ts";
import { defineCommand } from "../../contract/command.ts";
import { Strings, warnings } from "../../contract/fields.ts";
import type { NextAction } from "../../contract/refusal.ts";
import { fields, line, note, toned, type View } from "../../contract/view.ts";
import { shortLine } from "../../contract/wording.ts";
import { sessionById } from "../../ownership/session-table.ts";
import { costCell } from "../../runner/tally.ts";
import { Attempt } from "../../tasks/attempt.ts";
import { evidencePath } from "../../tasks/evidence.ts";
import { hasBudget } from "../../tasks/failure.ts";
import { describeTask, TaskSummary } from "../../tasks/overview.ts";
import { checksOf, noSuchTask, readPlan } from "../../tasks/plan/plan.ts";
import { TaskSpec } from "../../tasks/plan/spec.ts";
import { attemptsOf, taskRows } from "../../tasks/task-table.ts";
import { wayOn } from "../../tasks/transition.ts";
import { workerProcesses } from "../../tasks/worker-processes.ts";
import { ownTask, withOwnTask } from "./shared.ts";
import { checksTable, taskStateCell } from "./views.ts";

const Shown = v.object({
  ...TaskSummary.entries,
  /** Four separate facts. The runtime is unknown, and so null, for a worker that was started by hand. */
  finished: v.boolean(),
  accepted: v.boolean(),
  runtime_released: v.nullable(v.boolean()),
  landed: v.boolean(),
  file: v.nullable(v.string()),
  worktree: v.nullable(v.string()),
  evidence: v.nullable(v.string()),
  retries_used: v.number(),
  /** Its dependencies that are not accepted yet. */
  waiting_for: Strings,
  plan: TaskSpec,
  attempts: v.array(Attempt),
  warnings,
});

function viewLast({ report, audit, failure }: Attempt): View {
  const needsFindings = failure && failure.cause !== "audit";
  return [
    report !== null &&
      line(toned("dim", "report"), `${report.result}${report.summary && `: ${shortLine(report.summary)}`}`),
    audit !== null && checksTable(audit.checks),
    needsFindings ? { verbatim: failure.findings.join("\n") } : false,
  ];
}

function nextSteps({ task, state, attempt, waiting_for }: v.InferOutput<typeof Shown>): NextAction[] {
  if (state === "draft" || state === "accepted" || state === "running") return [];
  const [first] = state === "queued" ? waiting_for : [];
  return [first === undefined ? wayOn({ task, state, attempt }) : showTaskAction(first, `See where ${first} stands`)];
}

function view(shown: v.InferOutput<typeof Shown>): View {
  const { task, title, state, attempt, plan, attempts } = shown;
  const last = attempts.at(-1);
  const list = (items: readonly string[] | null): string | null => items?.join(", ") || null;
  const costs = attempts.map(({ launch }) => launch?.ending?.usage.cost_usd).filter((cost) => typeof cost === "number");
  const isSpent =
    (state === "blocked" || state === "correction") && !!last && !hasBudget(shown.retries_used, last, plan.retries);
  const model = last?.report?.actual_model;
  return [
    line(toned("strong", task), title === task ? null : title),
    fields({
      state: taskStateCell(state),
      "landed on": shown.landed_on,
      attempt: attempt > 0 ? `${attempt} (${shown.retries_used} of ${plan.retries} retries used)` : null,
      scope: plan.scope?.length === 0 ? "read-only" : list(plan.scope),
      exclude: list(plan.exclude),
      frozen: list(plan.frozen),
      after: list(plan.after),
      "waits for": list(shown.waiting_for),
      verify: plan.verify.join("; ") || null,
      agent: last?.model.agent ?? plan.agent,
      model: model === "unknown" || model === "unsupported" ? plan.model : (model ?? plan.model),
      cost: costs.length > 0 ? costCell(costs.reduce((a, b) => a + b)) : null,
      file: shown.file,
      worktree: shown.worktree,
      evidence: shown.evidence,
    }),
    ...(last ? viewLast(last) : []),
    isSpent ? note("It has no retries left. Raise retries in its file to allow more.") : { commands: nextSteps(shown) },
  ];
}

export const command = defineCommand({
  summary: "Show a task: its plan, its state, and each attempt's report and audit",
  effect: "read",
  input: { task: ownTask },
  positional: "task",
  result: Shown,
  codes: ["NO_MATCH"],
  run: (ctx, input) =>
    withOwnTask(ctx, input.task, async (repo, record) => {
      const [plan, attempts] = [await readPlan(repo), await attemptsOf(repo.store, record.task)];
      const [planned, last] = [plan.tasks.get(record.task), attempts.at(-1)];
      const spec = planned ? { ...planned.spec, verify: checksOf(plan, planned.spec) } : last?.plan;
      if (!spec) throw noSuchTask(plan, record.task);
      const rows = await taskRows(repo.store);
      const summary = await describeTask(repo.store, spec, record);
      const session = record.session_id === null ? undefined : await sessionById(repo.store, record.session_id);
      const processes = last?.launch && !session?.elsewhere ? await workerProcesses(plan.records, last) : undefined;
      return {
        ...summary,
        finished: record.state !== "queued" && last?.report?.result === "FINISHED",
        accepted: record.state === "accepted",
        runtime_released: processes ? processes.length === 0 : null,
        landed: summary.landed_on !== null,
        file: planned?.file ?? null,
        worktree: session?.state === "active" ? session.worktree : null,
        evidence: last && !session?.elsewhere ? evidencePath(plan.records, last) : null,
        retries_used: record.retries_used,
        waiting_for: spec.after.filter((name) => plan.tasks.has(name) && rows.get(name)?.state !== "accepted"),
        plan: spec,
        attempts,
        warnings: planned?.faults.map(({ line, message }) => `Line ${line}: ${message}`) ?? [],
      };
    }),
  view,
});
