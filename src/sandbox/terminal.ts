import fs from "node:fs";
import path from "node:path";
import { childProcess, listProcesses } from "../host/processes.ts";
import { type Call, executableOf, pack } from "./executable.ts";
import type { Architecture } from "./syscalls.ts";

const [SIGINT, SIGQUIT, SIGTTOU, TIOCSPGRP] = [2, 3, 22, 0x5410];
/** Bubblewrap's own init is process 1. */
const COMMAND_PID = 2;

/** `shared`: the command is part of the caller's job on the terminal. `own`: it is a shell, which runs jobs itself. */
export type TerminalUse = "shared" | "own";

export function terminalUse(isShell: boolean): TerminalUse | undefined {
  try {
    fs.closeSync(fs.openSync("/dev/tty", "r"));
  } catch {
    return undefined;
  }
  return isShell && process.getBuiltinModule("node:tty").isatty(0) ? "own" : "shared";
}

function handle(signal: number, action: "default" | "ignore"): Call {
  return { call: "rt_sigaction", args: [signal, pack([8, action === "ignore" ? 1 : 0], [8, 0], [8, 0], [8, 0]), 0, 8] };
}

function bringToForeground(group: number): Call[] {
  return [
    handle(SIGTTOU, "ignore"),
    { call: "ioctl", args: [0, TIOCSPGRP, pack([4, group])] },
    handle(SIGTTOU, "default"),
  ];
}

/** Undoes bubblewrap's deafness to Ctrl-C. A shell must also lead a process group that it can see, and it cannot see the caller's. */
export function terminalCalls(use: TerminalUse | undefined): Call[] {
  const lead: Call[] = [{ call: "setpgid", args: [0, 0] }, ...bringToForeground(COMMAND_PID)];
  return [handle(SIGINT, "default"), handle(SIGQUIT, "default"), ...(use === "own" ? lead : [])];
}

/** For the same reason the shell cannot hand the terminal back, and a script that started it could never read again. */
export async function takeTerminalBack(architecture: Architecture, folder: string): Promise<void> {
  const [self] = await listProcesses([process.pid]);
  if (!self) return;
  const program = path.join(folder, "foreground");
  const calls: Call[] = [...bringToForeground(self.group), { call: "exit_group", args: [0] }];
  fs.writeFileSync(program, executableOf(calls, architecture), { mode: 0o700 });
  childProcess().spawnSync(program, { stdio: ["inherit", "ignore", "ignore"] });
}
