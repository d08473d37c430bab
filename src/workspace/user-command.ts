import path from "node:path";
import type { Code } from "../contract/codes.ts";
import type { Config } from "../contract/config.ts";
import { at, type Environment } from "../contract/context.ts";
import { LIMITS } from "../contract/limits.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { withoutGitState } from "../git/environment.ts";
import { runShell, type ShellEnd } from "../host/shell.ts";
import { type Repo, statePath } from "../ownership/repo.ts";
import type { Session, SessionRecord } from "../ownership/session.ts";
import { confinementOfSession, runShellConfined } from "../sandbox/one-off.ts";

export function sessionVariables(
  session: Pick<SessionRecord, "session_id" | "branch" | "target" | "worktree" | "repository" | "port">,
): Record<string, string> {
  return {
    HEDGEROW_SESSION_ID: session.session_id,
    HEDGEROW_BRANCH: session.branch,
    HEDGEROW_TARGET: session.target,
    HEDGEROW_WORKTREE: session.worktree,
    HEDGEROW_REPOSITORY: session.repository,
    HEDGEROW_PORT: String(session.port),
  };
}

/** Where one of the configuration's commands runs, and for whom. */
export interface Workplace {
  folder: string;
  variables: Environment;
  config: Config;
  /** Whose code is in the folder. If that session was ever sandboxed, the command is too. */
  author?: Session;
  /** Names the log. */
  logName: string;
  /** Default: the store's own folder of logs. */
  logFolder?: string;
}

export interface Failed extends ShellEnd {
  step: "setup" | "verify" | "regenerate" | "review" | "rollback";
  command: string;
}

export function logOf({ here }: Repo, { logFolder, logName }: Workplace, step: Failed["step"]): string {
  return path.join(logFolder ?? statePath(here.commonDir, "logs"), `${logName}-${step}.log`);
}

/** Returns how it failed, if it did. A command that is not configured passes. */
export async function runUserCommand(
  repo: Repo,
  place: Workplace,
  step: Failed["step"],
  command: string | undefined,
): Promise<Failed | undefined> {
  if (command === undefined) return undefined;
  const options = {
    name: step,
    env: { ...withoutGitState(repo.env), ...place.variables, HEDGEROW_WORKTREE: place.folder },
    log: logOf(repo, place, step),
    timeoutSeconds: place.config.timeout ?? LIMITS.default_command_seconds,
    mayLeaveProcesses: step === "setup" && place.folder === place.variables.HEDGEROW_WORKTREE,
  };
  const { author, folder, config } = place;
  const end =
    author && confinementOfSession(repo, author)
      ? await runShellConfined(
          repo,
          { session: author, worktree: folder, config, variables: { ...place.variables, HEDGEROW_WORKTREE: folder } },
          command,
          options,
        )
      : await runShell(at(repo, folder), command, options);
  return end.exit_code === 0 && !end.stopped ? undefined : { ...end, step, command };
}

/** Completes a sentence that starts with the command. */
export function howItFailed({
  stopped,
  signal,
  exit_code,
}: Pick<ShellEnd, "stopped" | "signal" | "exit_code">): string {
  return {
    cancelled: "was interrupted",
    timeout: 'did not end in time (see "timeout" in hedgerow.json)',
    none: signal ? `was ended by ${signal}` : `failed with status ${exit_code}`,
  }[stopped ?? "none"];
}

/** `outcome` says where things stand now. */
export function commandRefusal(code: Code, failed: Failed, outcome: string, next: NextAction[]): Refusal {
  const { step, stopped, log_path } = failed;
  return new Refusal(
    stopped === "cancelled" ? "CANCELLED" : code,
    `${step} ${howItFailed(failed)}. ${outcome}. Its log is ${log_path}`,
    { details: { ...failed }, next },
  );
}
