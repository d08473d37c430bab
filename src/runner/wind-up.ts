import { leaseOf } from "../claims/lease-table.ts";
import { uninterruptible } from "../contract/context.ts";
import { LIMITS } from "../contract/limits.ts";
import { shortLine } from "../contract/wording.ts";
import { tailOf } from "../host/shell.ts";
import { openSessions, sessionById } from "../ownership/session-table.ts";
import type { Attempt, AttemptId, Usage } from "../tasks/attempt.ts";
import { evidencePath } from "../tasks/evidence.ts";
import { rotateWorker } from "../tasks/health/rotation.ts";
import { endLease, INTERRUPTED, unlessEndedMeanwhile } from "../tasks/lease.ts";
import { allows } from "../tasks/lifecycle.ts";
import { fileReport, type Statement, statementIn, usageUnseen } from "../tasks/report.ts";
import { requeue } from "../tasks/retry.ts";
import { activeSessionOf } from "../tasks/task-session.ts";
import { amendAttempt, attemptOf, knownAttempt, taskRecord, taskRows } from "../tasks/task-table.ts";
import { endWorker, OUTPUT_FILES } from "../tasks/worker-processes.ts";
import { howItFailed } from "../workspace/user-command.ts";
import { conversationIn, type Exit } from "./launch.ts";
import { commitLeftovers, settleWorktree } from "./leftovers.ts";
import type { Ground } from "./run-state.ts";

/** Stands for the exit of a worker whose runner did not live to see it. */
export const UNSEEN_EXIT: Exit = { exit_code: null, signal: null, stopped: "interrupted", output: "" };

const SUMMARY_CHARACTERS = 4000;

/** Ends whatever is left of a worker, and takes its attempt as far as a report. It can be repeated after a kill. */
export async function windUp(caller: Ground, id: AttemptId, exit: Exit): Promise<void> {
  const repo = uninterruptible(caller.repo);
  const run = { ...caller, repo };
  await endWorker(run.records, await knownAttempt(repo.store, id));
  const [record, stored] = [await taskRecord(repo.store, id.task), await knownAttempt(repo.store, id)];
  const session = await activeSessionOf(repo, stored);
  if (session) await settleWorktree(repo, session);

  const state = record.attempt === id.attempt ? record.state : undefined;
  const isInterrupted = exit.stopped === "interrupted";
  const goesOn = state === "reported" || (state === "running" && !isInterrupted);
  const commit_problem = goesOn && session ? await commitLeftovers(caller, stored, session) : null;
  const { exit_code, signal, stopped, outcome } = exit;
  const ending = { exit_code, signal, stopped, commit_problem, usage: usageOf(stored, exit) };
  const ended = {
    launch: { sandboxed: stored.launch?.sandboxed ?? false, ending },
    conversation: stored.conversation ?? conversationIn(stored.client, outcome),
  };
  const attempt = { ...stored, ...ended };
  if (goesOn && (stored.report || stopped !== "rotation")) {
    // Ctrl-C ends Git too, and a report that lacked its commit for that would fail its audit.
    await fileReport(
      caller.repo,
      run,
      attempt,
      stored.report ? statementIn(stored.report) : exitAsReport(run, attempt, exit),
    );
    return;
  }

  if (goesOn) await rotateWorker(repo, run, attempt, handoffFor(attempt, exit));
  else if (state && allows("expire", state))
    await endLease(repo, run, attempt, "expire", INTERRUPTED).catch(unlessEndedMeanwhile);
  await repo.store.write(async (tx) => {
    const latest = await amendAttempt(tx, id, () => ended);
    const now = await taskRecord(tx, id.task);
    if (latest.failure?.cause === "interrupted" && now.state === "blocked" && now.attempt === id.attempt)
      await requeue(tx, latest);
  });
}

/** Winds up each worker of this host whose end was never recorded. The caller knows that their runner is gone. Returns their branches. */
export async function windUpOrphans(ground: Ground, only?: string): Promise<string[]> {
  const { store } = ground.repo;
  const ids: AttemptId[] = [...(await taskRows(store)).values()].filter(({ state }) => state !== "accepted");
  // In a team, the task may have gone on elsewhere since.
  for (const { session_id } of store.team ? await openSessions(store) : []) {
    const lease = await leaseOf(store, session_id);
    if (lease) ids.push({ task: lease.task, attempt: lease.epoch });
  }
  const branches = [];
  for (const id of ids.filter(({ task }) => task === (only ?? task))) {
    const attempt = await attemptOf(store, id);
    if (!attempt?.launch || attempt.launch.ending || (await sessionById(store, attempt.session_id))?.elsewhere)
      continue;
    await windUp(ground, attempt, UNSEEN_EXIT);
    branches.push(attempt.branch);
  }
  return branches;
}

function usageOf(attempt: Attempt, { outcome }: Exit): Usage {
  if (!outcome) return usageUnseen(attempt);
  const { model, inputTokens, outputTokens, costUsd } = outcome;
  return { actual_model: model, input_tokens: inputTokens, output_tokens: outputTokens, cost_usd: costUsd };
}

function lastWords({ outcome, output }: Exit): string {
  const words = outcome ? (outcome.message === "unknown" ? "" : outcome.message) : output;
  return words.slice(-SUMMARY_CHARACTERS).toWellFormed().trim();
}

function exitAsReport({ records }: Ground, attempt: Attempt, exit: Exit): Statement {
  const { exit_code, stopped, outcome } = exit;
  const words = lastWords(exit);
  if (exit_code === 0 && !stopped && (!outcome || outcome.endedWell === true))
    return { result: "FINISHED", summary: words, by: { result: "tool", summary: "worker" } };
  const how = stopped
    ? `did not end within ${attempt.plan.timeout ?? LIMITS.default_task_seconds} s`
    : exit_code === 0
      ? "did not complete its turn"
      : howItFailed({ ...exit, stopped: null });
  const errors = tailOf(evidencePath(records, attempt, OUTPUT_FILES.stderr)).slice(-SUMMARY_CHARACTERS);
  const said = [words, errors].filter(Boolean).join("\n");
  const lastLine = shortLine(outcome && words ? words : said.slice(said.lastIndexOf("\n") + 1), 120);
  const summary = `The worker ${how}${lastLine && `: ${lastLine}`}${said === lastLine ? "" : `\n${said}`}`;
  return { result: "FAILED", summary, by: { result: "tool", summary: "tool" } };
}

function handoffFor({ branch }: Attempt, exit: Exit): string {
  const words = lastWords(exit);
  return `The worker passed a health limit and was ended. What it had done in scope is on ${branch}.${words && `\n\nIts last words:\n\n${words}`}`;
}
