import type { Context, Environment } from "../contract/context.ts";
import { LIMITS } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { type ChildEnd, type ChildOptions, runChild } from "../host/child.ts";
import { entryAt } from "../host/files.ts";
import { redact, withoutGitState } from "./environment.ts";

export interface GitScope extends Context {
  /** Names the Git folder outright, so that nothing is discovered from `cwd`. */
  readonly gitDir?: string;
  /** Written into each call's command line, where recovery finds a call that outlived its caller. */
  readonly intentId?: string;
  /** Points every call at another index or object folder. */
  readonly gitEnv?: Environment;
  /** A sandbox has written in `cwd`, so Git must run no hook or monitor from it. */
  readonly confined?: boolean;
}

export interface GitOptions {
  input?: ChildOptions["input"];
  /** The exit statuses that are answers, not failures. Default: 0. */
  expect?: readonly number[] | "any";
  config?: Record<string, string>;
  env?: Environment;
  /** The call runs the user's hooks or filters: it has no deadline, and all its output is for people. */
  userCode?: boolean;
  /** Takes stdout as it comes, and returns false once it has enough. */
  onOutput?(chunk: Buffer): boolean;
}

export interface GitResult extends ChildEnd {
  stdout: Buffer;
}

export function intentMarker(intentId: string): string {
  return `hedgerow.intent=${intentId}`;
}

/** The one place where Git is started. */
export async function git(scope: GitScope, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  scope.signal.throwIfAborted();
  const chunks: Buffer[] = [];
  let bytes = 0;
  const collect = (chunk: Buffer): boolean => {
    bytes += chunk.length;
    chunks.push(chunk);
    return bytes <= LIMITS.git_output_bytes;
  };
  const seconds =
    Number(scope.env.HEDGEROW_GIT_TIMEOUT) > 0 ? Number(scope.env.HEDGEROW_GIT_TIMEOUT) : LIMITS.git_timeout_seconds;
  const end = await runChild("git", [...globalArguments(scope, options), ...args], {
    cwd: scope.cwd,
    env: {
      ...withoutGitState(scope.env),
      GIT_TERMINAL_PROMPT: "0",
      ...(!options.userCode && { GIT_OPTIONAL_LOCKS: "0" }),
      ...scope.gitEnv,
      ...options.env,
    },
    signal: scope.signal,
    input: options.input,

    ...(!options.userCode && {
      timeoutMs: Math.min(seconds * 1000, 2 ** 31 - 1),
      onOutput: options.onOutput ?? collect,
    }),
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.syscall?.startsWith("spawn") ? whyNotStarted(scope, error) : error;
  });

  const result = { ...end, tail: redact(end.tail), stdout: Buffer.concat(chunks) };
  const { expect = [0] } = options;
  if (end.stopped === "enough" && options.onOutput) return result;
  if (end.stopped === "enough")
    throw new Refusal("GIT_OUTPUT_LIMIT", `git ${verbOf(args)} printed more than ${LIMITS.git_output_bytes} bytes`);
  if (end.stopped === "timeout")
    throw new Refusal(
      "GIT_TIMEOUT",
      `git ${verbOf(args)} took more than ${seconds} s. HEDGEROW_GIT_TIMEOUT sets the deadline`,
    );
  if (expect === "any" && options.userCode) return result;
  scope.signal.throwIfAborted();
  if (expect === "any" || (end.status !== null && expect.includes(end.status))) return result;
  throw new Refusal("GIT_COMMAND_FAILED", `git ${verbOf(args)} ${describeEnd(result)}`, {
    details: outputDetails(result),
  });
}

function whyNotStarted({ cwd }: GitScope, { code }: NodeJS.ErrnoException): Refusal {
  if (code === "E2BIG") return new Refusal("LIMIT_EXCEEDED", "An argument is too long for the system to pass to Git");
  // A missing folder and a missing program give the same error.
  if (!entryAt(cwd)) return new Refusal("GIT_STATE_AMBIGUOUS", `The folder ${cwd} went away while it was in use`);
  const advice = code === "ENOENT" ? ". Hedgerow needs Git on PATH" : "";
  return new Refusal("GIT_SPAWN_FAILED", `Could not start git (${code})${advice}`);
}

const RUN_NOTHING = { "core.hooksPath": "/dev/null", "core.fsmonitor": "false" };

function globalArguments({ gitDir, intentId, confined }: GitScope, { config = {} }: GitOptions): string[] {
  const settings = Object.entries({ ...(confined && RUN_NOTHING), ...config }).map(([key, value]) => `${key}=${value}`);
  if (intentId) settings.push(intentMarker(intentId));
  return [...(gitDir ? [`--git-dir=${gitDir}`] : []), ...settings.flatMap((setting) => ["-c", setting])];
}

function verbOf(args: readonly string[]): string | undefined {
  return args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
}

/** Completes a sentence that starts with the program's name. */
export function describeEnd({ status, signal, tail }: ChildEnd): string {
  const lines = tail.split("\n");
  const cause = lines.find((text) => /^(fatal|error):/.test(text)) ?? lines.at(-1);
  return `${signal ? `was ended by ${signal}` : `failed with status ${status}`}${cause ? `: ${cause.trim().slice(0, 300)}` : ""}`;
}

export function outputDetails({ status, signal, tail }: ChildEnd): Record<string, unknown> {
  return { exit_code: status, signal, output: tail };
}

/** For output that is one value, or nothing. */
export async function gitText(scope: GitScope, args: readonly string[], options?: GitOptions): Promise<string> {
  return (await git(scope, args, options)).stdout.toString().replace(/\n$/, "");
}

export async function gitLines(scope: GitScope, args: readonly string[], options?: GitOptions): Promise<string[]> {
  const text = await gitText(scope, args, options);
  return text === "" ? [] : text.split("\n");
}
