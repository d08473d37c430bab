import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Context } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { childProcess } from "./processes.ts";

export function findProgram({ env, cwd }: Context, name: string): string | undefined {
  const folders = (env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const found = (name.includes("/") ? [name] : folders.map((folder) => `${folder}/${name}`)).find((file) =>
    isProgram(path.isAbsolute(file) ? file : path.resolve(cwd, file)),
  );
  return found && path.resolve(cwd, found);
}

function isProgram(file: string): boolean {
  try {
    // Most candidates are absent, and an exception for each would cost more than all the rest.
    return fs.existsSync(file) && fs.statSync(file).isFile() && fs.accessSync(file, fs.constants.X_OK) === undefined;
  } catch {
    return false;
  }
}

/** A command line as `sh` needs it written. */
export function shellLine(argv: readonly string[]): string {
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** The terminal sends these to the program itself. The others are passed on. */
const FROM_TERMINAL = ["SIGINT", "SIGQUIT"] as const;
const PASSED_ON = ["SIGTERM", "SIGHUP"] as const;

/** Runs a program on this process's own terminal, and gives the status that a shell would report for it. */
export async function runAttached(
  ctx: Context,
  [program = "", ...args]: readonly string[],
  started: (pid: number) => Promise<void>,
): Promise<{ exit_code: number; signal: string | null }> {
  ctx.signal.throwIfAborted();
  const child = childProcess().spawn(program, args, {
    cwd: ctx.cwd,
    env: { ...ctx.env, PWD: ctx.cwd },
    stdio: "inherit",
  });
  const ended = new Promise((resolve, reject) =>
    child.on("exit", resolve).on("error", ({ message }) =>
      reject(
        new Refusal("AGENT_NOT_FOUND", `${program}, or the interpreter that it names, cannot be run (${message})`, {
          details: { program },
        }),
      ),
    ),
  );
  const relay = (signal: NodeJS.Signals): boolean => signal !== "SIGINT" && signal !== "SIGQUIT" && child.kill(signal);
  for (const signal of [...FROM_TERMINAL, ...PASSED_ON]) process.on(signal, relay);
  try {
    await Promise.all([ended, child.pid === undefined ? undefined : started(child.pid).catch(() => {})]);
    return {
      exit_code: shellStatus(child),
      signal: child.signalCode,
    };
  } finally {
    for (const signal of [...FROM_TERMINAL, ...PASSED_ON]) process.off(signal, relay);
  }
}

/** A signal's end is 128 plus its number. */
export function shellStatus({ exitCode, signalCode }: ChildProcess): number {
  return exitCode ?? 128 + os.constants.signals[signalCode ?? "SIGKILL"];
}
