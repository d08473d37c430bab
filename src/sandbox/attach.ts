import os from "node:os";
import type { Context } from "../contract/context.ts";
import { endProcessTrees, listProcesses } from "../host/processes.ts";
import { type Launch, startBubblewrap } from "./bubblewrap.ts";
import { probeHost, unavailable } from "./probe.ts";
import { terminalUse } from "./terminal.ts";

const TAIL_BYTES = 64 * 1024;
/** Left to Node, SIGUSR1 would open a debugger on the launcher. */
const RELAYED = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"] as const;

export interface Ending {
  exit_code: number;
  /** Read from the status as a shell does, since bubblewrap reports a signal as 128 plus its number. */
  signal: string | null;
  duration_ms: number;
  stdout: string;
  stderr: string;
}

/** Runs a sandbox to its end on this process's streams. With `capture`, the ends of its output are returned instead of shown. */
export async function runToEnd(
  ctx: Context,
  launch: Omit<Launch, "streams" | "terminal">,
  { capture = false, isShell = false },
): Promise<Ending> {
  ctx.signal.throwIfAborted();
  const began = ctx.now().getTime();
  const output = capture ? "pipe" : "inherit";
  const terminal = terminalUse(isShell);
  const { child, ended } = startBubblewrap({ ...launch, terminal, streams: ["inherit", output, output] });
  const tails = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.on("data", (chunk: Buffer) => {
      tails[name] = Buffer.concat([tails[name], chunk]).subarray(-TAIL_BYTES);
    });
  }

  let signalled = false;
  const relay = (signal: NodeJS.Signals): void => {
    signalled = true;
    // The terminal has already sent these two to the command itself.
    if (!terminal || (signal !== "SIGINT" && signal !== "SIGQUIT")) void signalCommand(child.pid, signal);
  };
  // A caller of the library has no signals to send. The CLI's own abort comes from one, and is relayed as that.
  const cancel = (): unknown =>
    setImmediate(() => signalled || endProcessTrees(child.pid === undefined ? [] : [child.pid]));
  for (const signal of RELAYED) process.on(signal, relay);
  ctx.signal.addEventListener("abort", cancel);
  try {
    const { started, status, landlockFailed } = await ended;
    if (!started) await explainNoStart(ctx, landlockFailed, tails.stderr.toString());
    const signal = Object.entries(os.constants.signals).find(([, number]) => number === status - 128)?.[0] ?? null;
    return {
      exit_code: status,
      signal,
      duration_ms: ctx.now().getTime() - began,
      stdout: tails.stdout.toString(),
      stderr: tails.stderr.toString(),
    };
  } finally {
    for (const signal of RELAYED) process.off(signal, relay);
    ctx.signal.removeEventListener("abort", cancel);
  }
}

/** The command is the first child of bubblewrap's init. A signal to bubblewrap itself would kill it outright. */
async function signalCommand(bubblewrap: number | undefined, signal: NodeJS.Signals): Promise<void> {
  const all = await listProcesses();
  const init = all.find(({ parent }) => parent === bubblewrap);
  const target = all.find(({ parent }) => parent === init?.pid)?.pid ?? bubblewrap;
  try {
    if (target !== undefined) process.kill(target, signal);
  } catch {
    // It has just ended.
  }
}

export async function explainNoStart(ctx: Context, landlockFailed: boolean, complaint: string): Promise<never> {
  ctx.signal.throwIfAborted();
  if (landlockFailed) throw unavailable("landlock", "The kernel has Landlock, but its rules could not be applied");
  await probeHost(ctx);
  throw unavailable(
    "bubblewrap",
    `bubblewrap could not set the sandbox up${complaint.trim() ? ` (${complaint.trim()})` : ""}`,
  );
}
