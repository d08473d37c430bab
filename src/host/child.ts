import type { ChildProcess } from "node:child_process";
import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import type { Environment } from "../contract/context.ts";
import { childProcess, endProcessTrees } from "./processes.ts";

const TAIL_BYTES = 16 * 1024;
/** How long to keep reading after an exit. A hook's background process may hold the pipes open for good. */
const DRAIN_MS = 100;

export interface ChildOptions {
  cwd: string;
  env: Environment;
  signal: AbortSignal;
  /** A number is an open file. */
  input?: string | Buffer | number;
  timeoutMs?: number;
  /** Takes stdout as it comes, and returns false to stop the child. Without it, stdout joins `tail`. */
  onOutput?(chunk: Buffer): boolean;
}

export interface ChildEnd {
  /** Null when a signal ended it. */
  status: number | null;
  signal: NodeJS.Signals | null;
  /** Why this process ended the child, if it did. */
  stopped?: "cancelled" | "timeout" | "enough";
  /** The end of what it printed for people. */
  tail: string;
}

function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

/** None once it has ended, when its pid may be another's. */
export function livePid(child: ChildProcess): number[] {
  return child.pid === undefined || hasExited(child) ? [] : [child.pid];
}

/** Runs a program to its end. Stopping it ends its descendants too. */
export function runChild(program: string, args: readonly string[], options: ChildOptions): Promise<ChildEnd> {
  const { cwd, env, signal, input, timeoutMs, onOutput } = options;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // Each running child listens, and past ten Node would print a warning of a leak.
    setMaxListeners(0, signal);
    const child = childProcess().spawn(program, args, {
      cwd,
      env,
      stdio: [typeof input === "number" ? input : input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      windowsHide: true,
    });
    const pipes = [child.stdout, child.stderr] as Socket[];
    let tail = Buffer.alloc(0);
    let stopped: ChildEnd["stopped"];
    let stopping: Promise<void> | undefined;
    let drain: NodeJS.Timeout | undefined;

    const stop = (why: ChildEnd["stopped"]): void => {
      stopped ??= why;
      stopping ??= endProcessTrees(livePid(child)).then(() => {
        for (const pipe of pipes) pipe.destroy();
      });
    };
    const cancel = (): void => stop("cancelled");
    const deadline = timeoutMs === undefined ? undefined : setTimeout(stop, timeoutMs, "timeout");
    const settle = (outcome: () => void): void => {
      clearTimeout(deadline);
      clearTimeout(drain);
      signal.removeEventListener("abort", cancel);
      Promise.resolve(stopping).then(outcome, reject);
    };
    const finish = (): void =>
      settle(() =>
        resolve({ status: child.exitCode, signal: child.signalCode, stopped, tail: tail.toString().trim() }),
      );
    const keepTail = (chunk: Buffer): void => {
      tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
    };
    const deliver = (chunk: Buffer): void => {
      try {
        if (!stopped && !onOutput?.(chunk)) stop("enough");
      } catch (error) {
        stop("enough");
        settle(() => reject(error));
      }
    };

    signal.addEventListener("abort", cancel);
    child.on("error", (error) => settle(() => reject(error))).on("close", finish);
    child.stdout?.on("data", onOutput ? deliver : keepTail);
    child.stderr?.on("data", keepTail);
    // A child that exits without reading its input reports that through its status.
    child.stdin?.on("error", () => {}).end(input as string | Buffer);
    // Output that is an answer is read to its end. Output for people is not worth waiting for.
    const drainIfDone = (): void => {
      if (!hasExited(child) || (onOutput && !child.stdout?.readableEnded)) return;
      drain ??= setTimeout(() => {
        for (const pipe of pipes) pipe.unref();
        finish();
      }, DRAIN_MS);
    };
    child.on("exit", drainIfDone);
    child.stdout?.on("end", drainIfDone);
  });
}
