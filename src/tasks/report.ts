import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { showTaskAction } from "../claims/fence.ts";
import { setLeaseState } from "../claims/lease-table.ts";
import { enforceLimit } from "../contract/limits.ts";
import { quoteWord } from "../contract/quoting.ts";
import { Refusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import { type Attempt, Report, type Usage } from "./attempt.ts";
import { asJson, offerEvidence, REPORT_FILE } from "./evidence.ts";
import { passGate, withGate } from "./health/gate.ts";
import { requireEpoch } from "./lease.ts";
import type { Site } from "./site.ts";
import { amendAttempt, attemptOf, knownAttempt, type TaskRecord, taskRecord } from "./task-table.ts";
import { moveTask, requireState, Standing, standingOf } from "./transition.ts";
import { changedPaths, observeWorkIfAble, type Work } from "./work.ts";

export const Reported = v.object({ ...Standing.entries, report: Report, idempotent: v.boolean() });
export type Reported = v.InferOutput<typeof Reported>;

/** What a report says that Hedgerow cannot observe. */
export interface Statement {
  result: Report["result"];
  summary: string;
  next_action?: string | null;
  review_notes?: string | null;
  rollback?: string | null;
  /** Who gave the result and the summary. Default: the worker. */
  by?: { result: Report["sources"][string]; summary: Report["sources"][string] };
}

export function statementIn({ result, summary, next_action, review_notes, rollback, sources }: Report): Statement {
  const by = { result: sources.result ?? "worker", summary: sources.summary ?? "worker" };
  return { result, summary, next_action, review_notes, rollback: sources.rollback === "worker" ? rollback : null, by };
}

/** The worker's own report. The same one again changes nothing. */
export async function reportTask(
  repo: Repo,
  site: Site,
  record: TaskRecord,
  epoch: number,
  statement: Statement,
): Promise<Reported> {
  const { result, summary, next_action = null, review_notes = null, rollback = null } = statement;
  for (const text of [summary, next_action, review_notes, rollback])
    enforceLimit("report_characters", text?.length ?? 0);
  await requireEpoch(repo.store, record, epoch);
  const filed = (await attemptOf(repo.store, record))?.report;
  if (!filed) {
    requireState(record, "report");
    return fileReport(repo, site, await knownAttempt(repo.store, record), statement);
  }
  const { by: _by, ...said } = statementIn(filed);
  if (isDeepStrictEqual(said, { result, summary, next_action, review_notes, rollback }))
    return { ...standingOf(record), report: filed, idempotent: true };
  throw new Refusal("INVALID_TASK_STATE", `Attempt ${record.attempt} at ${record.task} already has its one report`, {
    details: standingOf(record),
    next: [showTaskAction(record.task)],
  });
}

/** Adds what Git and the client show, and releases the lease. With a `launch` that has ended, it also completes an earlier report. */
export async function fileReport(repo: Repo, site: Site, attempt: Attempt, statement: Statement): Promise<Reported> {
  const { launch, conversation } = attempt;
  const [work, gate] = await Promise.all([
    observeWorkIfAble(repo, attempt),
    passGate(repo, site.config, attempt, "BEFORE_CLOSEOUT"),
  ]);
  const usage = launch?.ending?.usage ?? usageUnseen(attempt);
  return repo.store.write(async (tx) => {
    const current = await taskRecord(tx, attempt.task);
    await requireEpoch(tx, current, attempt.attempt);
    const completes = current.state === "reported" && launch?.ending;
    const record = completes ? current : await moveTask(tx, attempt, "report");
    const report = composeReport(attempt, statement, work instanceof Refusal ? undefined : work, usage, tx.now);
    await amendAttempt(tx, attempt, (stored) => ({ report, launch, conversation, health: withGate(stored, gate) }));
    await setLeaseState(tx, attempt.session_id, "ended");
    offerEvidence(site.records, attempt, REPORT_FILE, asJson(report));
    return { ...standingOf(record), report, idempotent: false };
  });
}

export function usageUnseen({ client, conversation }: Pick<Attempt, "client" | "conversation">): Usage {
  const figure = client || conversation ? "unknown" : "unsupported";
  return { actual_model: figure, input_tokens: figure, output_tokens: figure, cost_usd: figure };
}

function composeReport(
  attempt: Attempt,
  statement: Statement,
  work: Work | undefined,
  usage: Usage,
  now: string,
): Report {
  const { result, summary, next_action = null, review_notes = null, rollback, by } = statement;
  const observed = {
    head: work?.head ?? null,
    commits: work?.commits.map(({ sha }) => sha) ?? [],
    paths: work ? changedPaths(work) : [],
    checks: attempt.plan.verify,
    requested_model: attempt.model.requested,
  };
  const from = (source: Report["sources"][string], facts: object): Report["sources"] =>
    Object.fromEntries(Object.keys(facts).map((fact) => [fact, source]));
  return {
    reported_at: now,
    fencing_epoch: attempt.attempt,
    result,
    summary,
    next_action,
    review_notes,
    rollback: rollback ?? attempt.plan.rollback ?? `hedgerow session discard ${quoteWord(attempt.branch)}`,
    ...observed,
    ...usage,
    sources: {
      ...from("worker", { result, summary, next_action, review_notes }),
      ...by,
      rollback: rollback ? "worker" : "tool",
      ...from("tool", observed),
      ...from("client", usage),
    },
  };
}
