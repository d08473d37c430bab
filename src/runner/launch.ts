import { setInterval as every } from "node:timers/promises";
import type { Outcome } from "../clients/headless.ts";
import { LIMITS } from "../contract/limits.ts";
import { runShell, type ShellEnd } from "../host/shell.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import type { Attempt, Ending } from "../tasks/attempt.ts";
import { evidencePath, PACKET_FILE } from "../tasks/evidence.ts";
import { passGate, recordGate } from "../tasks/health/gate.ts";
import { hasLimits } from "../tasks/health/judge.ts";
import { knownAttempt } from "../tasks/task-table.ts";
import { MARKER, OUTPUT_FILES } from "../tasks/worker-processes.ts";
import { sessionVariables } from "../workspace/user-command.ts";
import type { Agent } from "./agent.ts";
import type { Run } from "./run-state.ts";

/** How a worker's process ended, and what it printed. */
export interface Exit extends Pick<Ending, "exit_code" | "signal" | "stopped"> {
  /** The end of its output. */
  output: string;
  /** A client's own account. */
  outcome?: Outcome;
}

const WATCH_MS = 10_000;

function commandLine(
  run: Run,
  agent: Agent,
  attempt: Attempt,
  session: Session,
  names: string[],
  maxCostUsd?: number,
): string[] {
  const { commonDir } = run.repo.here;
  const isSandboxed = attempt.launch?.sandboxed ?? false;
  const args =
    agent.client?.headless.args({
      model: attempt.model.requested ?? undefined,
      maxCostUsd,
      isSandboxed,
      gitFolders: [commonDir, adminDirOfSession(commonDir, session)],
      checks: attempt.plan.verify,
    }) ?? [];
  if (!isSandboxed) return [...agent.argv, ...args];
  const passed = names.map((name) => `--env=${name}`);
  return [
    ...run.repo.launcher,
    "start",
    session.branch,
    `--agent=${agent.name}`,
    "--sandbox",
    ...passed,
    "--",
    ...args,
  ];
}

/** Runs a worker to its end, in its worktree, with the packet on its standard input. */
export async function launchWorker(
  run: Run,
  attempt: Attempt,
  session: Session,
  maxCostUsd: number | undefined,
): Promise<Exit> {
  const { repo, records } = run;
  const { task, plan, model, delivery } = attempt;
  const agent = await run.agentFor(plan);
  const variables = {
    HEDGEROW_TASK: task,
    HEDGEROW_EPOCH: String(attempt.attempt),
    [MARKER]: delivery.message_id,
    ...(model.requested !== null && { HEDGEROW_MODEL: model.requested }),
  };
  const log = evidencePath(records, attempt, OUTPUT_FILES.stdout);
  const watch = new AbortController();
  const watching = watchHealth(run, agent, attempt, log, watch.signal).then(
    (mustRotate) => {
      if (mustRotate) watch.abort();
      return mustRotate;
    },
    () => false,
  );
  let end: ShellEnd;
  try {
    end = await runShell(
      { ...repo, cwd: session.worktree, signal: AbortSignal.any([repo.signal, watch.signal]) },
      commandLine(run, agent, attempt, session, Object.keys(variables), maxCostUsd),
      {
        name: task,
        env: { ...run.env, ...sessionVariables(session), ...variables },
        input: evidencePath(records, attempt, PACKET_FILE),
        log,
        errorLog: evidencePath(records, attempt, OUTPUT_FILES.stderr),
        timeoutSeconds: plan.timeout ?? LIMITS.default_task_seconds,
      },
    );
  } finally {
    watch.abort();
  }
  const { exit_code, signal, output } = end;
  const stopped = end.stopped === "cancelled" ? ((await watching) ? "rotation" : "interrupted") : end.stopped;
  await watching;
  return { exit_code, signal, stopped, output, outcome: await agent.client?.headless.readOutcome(log) };
}

/** Resolves with true once the worker is past a health limit. A worker with no hooks would not learn of it. */
async function watchHealth(
  { repo, config }: Run,
  { client }: Agent,
  id: Attempt,
  log: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (!hasLimits(config.health)) return false;
  const pause = Math.min(WATCH_MS, ((config.health?.minutes ?? Infinity) * 60_000) / 10);
  for await (const _tick of every(pause, undefined, { signal })) {
    const attempt = await knownAttempt(repo.store, id);
    attempt.conversation ??= conversationIn(client?.name, await client?.headless.readOutcome(log));
    if ((await passGate(repo, config, attempt, "MATERIAL_TRANSITION")).status !== "ROTATE_REQUIRED") continue;
    await recordGate(repo, config, attempt, "MATERIAL_TRANSITION");
    return true;
  }
  return false;
}

export function conversationIn(
  client: string | null | undefined,
  outcome: Outcome | undefined,
): Attempt["conversation"] {
  const id = outcome?.conversationId ?? "unknown";
  return client && id !== "unknown" ? { client, id, transcript: null } : null;
}
