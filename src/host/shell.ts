import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import type { Socket } from "node:net";
import path from "node:path";
import type { Context, Environment } from "../contract/context.ts";
import { childProcess, endProcessTrees } from "./processes.ts";

const TAIL_BYTES = 16 * 1024;
const PROGRESS_MS = 2000;

// The command runs in a process group of its own, beside a watcher that reads from this process.
// If this process dies, even by SIGKILL, the read fails and the watcher ends the group.
const SUPERVISOR = '(cd / && read -r _ <&3 || kill -KILL 0) & exec "$@" 3<&-';

export interface ShellOptions {
  /** What the command is, for progress. */
  name: string;
  env: Environment;
  /** Gets all of its output. */
  log: string;
  timeoutSeconds: number;
  /** A file for its standard input. */
  input?: string;
  /** Keeps its standard error apart from `log`. */
  errorLog?: string;
  /** Let what it started in the background live on. */
  mayLeaveProcesses?: boolean;
  /** Starts it some other way, which must end it when this process dies. `output` is the open log. */
  start?(output: number): ChildProcess;
}

export interface ShellEnd {
  exit_code: number | null;
  signal: string | null;
  stopped: "cancelled" | "timeout" | null;
  log_path: string;
  /** The end of the log. */
  output: string;
}

export function tailOf(log: string): string {
  const descriptor = fs.openSync(log, "a+");
  try {
    const start = Math.max(0, fs.fstatSync(descriptor).size - TAIL_BYTES);
    const buffer = Buffer.alloc(TAIL_BYTES);
    return buffer.toString("utf8", 0, fs.readSync(descriptor, buffer, 0, TAIL_BYTES, start)).trim();
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Runs one of the user's commands, as shell text or as arguments, in `ctx.cwd`. It never outlives this process. */
export async function runShell(
  ctx: Context,
  command: string | readonly string[],
  options: ShellOptions,
): Promise<ShellEnd> {
  const { name, env, log } = options;
  ctx.signal.throwIfAborted();
  fs.mkdirSync(path.dirname(log), { recursive: true, mode: 0o700 });
  const output = fs.openSync(log, "w");
  const input = options.input === undefined ? "ignore" : fs.openSync(options.input, "r");
  const errors = options.errorLog === undefined ? output : fs.openSync(options.errorLog, "w");
  const child =
    options.start?.(output) ??
    childProcess().spawn(
      "sh",
      ["-c", SUPERVISOR, "sh", ...(typeof command === "string" ? ["sh", "-c", command] : command)],
      {
        cwd: ctx.cwd,
        env: { ...env, PWD: ctx.cwd },
        detached: true,
        stdio: [input, output, errors, "pipe"],
      },
    );
  for (const descriptor of new Set([input, output, errors]))
    if (typeof descriptor === "number") fs.closeSync(descriptor);
  const lifeline = options.start ? undefined : (child.stdio[3] as Socket).on("error", () => {});

  let stopped: ShellEnd["stopped"] = null;
  let stopping: Promise<void> | undefined;
  const stop = (why: ShellEnd["stopped"]): void => {
    stopped ??= why;
    stopping ??= endProcessTrees(child.pid === undefined ? [] : [child.pid]);
  };
  const cancel = (): void => stop("cancelled");
  const deadline = setTimeout(stop, Math.min(options.timeoutSeconds * 1000, 2 ** 31 - 1), "timeout");
  let lastLine = "";
  const reporter = setInterval(() => {
    const latest =
      tailOf(log)
        .split(/[\r\n]/)
        .at(-1) ?? "";
    if (latest !== lastLine) ctx.progress(`${name}: ${latest.slice(0, 160)}`);
    lastLine = latest;
  }, PROGRESS_MS);
  ctx.signal.addEventListener("abort", cancel);
  ctx.progress(`Running ${name}: ${command} (log: ${log})`);

  try {
    await new Promise((resolve, reject) => child.on("exit", resolve).on("error", reject));
    await stopping;
    return { exit_code: child.exitCode, signal: child.signalCode, stopped, log_path: log, output: tailOf(log) };
  } finally {
    clearTimeout(deadline);
    clearInterval(reporter);
    ctx.signal.removeEventListener("abort", cancel);
    if (options.mayLeaveProcesses && !stopped) lifeline?.write("\n");
    lifeline?.end().unref();
  }
}
