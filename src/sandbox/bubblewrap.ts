import type { ChildProcess, StdioNull, StdioPipe } from "node:child_process";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../contract/context.ts";
import { livePid } from "../host/child.ts";
import { readText } from "../host/files.ts";
import { childProcess, endProcessTrees } from "../host/processes.ts";
import { shellStatus } from "../host/programs.ts";
import { type Call, executableOf } from "./executable.ts";
import { landlockCalls, landlockRules, OLDEST_USABLE_ABI } from "./landlock.ts";
import { INSIDE, type Mount, mountArguments } from "./mounts.ts";
import { seccompFilter } from "./seccomp.ts";
import type { Architecture } from "./syscalls.ts";
import { type TerminalUse, terminalCalls } from "./terminal.ts";

export type Stream = StdioNull | StdioPipe | number;

export interface Host {
  bwrap: string;
  architecture: Architecture;
  landlockAbi: number;
}

export interface Launch {
  host: Host;
  mounts: readonly Mount[];
  env: Environment;
  cwd: string;
  network: "inherited" | "none";
  /** The program's path inside, and its arguments from the zeroth. */
  program: string;
  argv: readonly string[];
  streams: [Stream, Stream, Stream];
  terminal?: TerminalUse;
  /** The `cgroup.procs` file to join first. */
  cgroup?: string;
  /** Where the launching process stands on the host, so that the worktree shows as in use. */
  hostCwd?: string;
  /** What the command needs and its mounts do not. It is done while bubblewrap works, and nothing starts if it fails. */
  meanwhile?: () => Promise<void>;
}

const FD = { ready: 3, options: 4, seccomp: 5, entry: 6 };
const LANDLOCK_FAILED = 125;

export function bubblewrapOptions({
  mounts,
  env,
  cwd,
  network,
}: Pick<Launch, "mounts" | "env" | "cwd" | "network">): string[] {
  return [
    ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
    ...(network === "none" ? ["--unshare-net"] : []),
    ...["--cap-drop", "ALL", "--die-with-parent", "--hostname", "hedgerow", "--seccomp", String(FD.seccomp)],
    ...mounts.flatMap(mountArguments),
    ...["--perms", "0555", "--file", String(FD.entry), INSIDE.entry],
    ...[...mounts.filter(({ kind }) => kind === "hidden").map(({ target }) => target), "/"].flatMap((target) => [
      "--remount-ro",
      target,
    ]),
    ...["--chdir", cwd, "--clearenv"],
    ...Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : ["--setenv", name, value])),
  ];
}

/** What the first program inside does: it applies the last layer, says so, and becomes the command. */
function entryCalls({ host, mounts, program, argv, terminal }: Launch): Call[] {
  // The stack holds the argument count, the entry's own name, the command's arguments, a null and the environment.
  const [args, environment] = [{ stack: 16 }, { stack: 16 + 8 * (argv.length + 1) }];
  return [
    ...(host.landlockAbi >= OLDEST_USABLE_ABI
      ? landlockCalls(landlockRules(mounts), host.landlockAbi, LANDLOCK_FAILED)
      : []),
    ...terminalCalls(terminal),
    ...SAY_READY,
    // Whatever else the caller had open would lead past the mounts.
    { call: "close_range", args: [FD.ready, -1, 0] },
    { call: "execve", args: [program, args, environment], orExit: 126 },
  ];
}

/** It waits to be let go. If the launcher has died instead, the second write fails and the command never starts. */
export const SAY_READY: readonly Call[] = [
  { call: "write", args: [FD.ready, "?", 1], orExit: LANDLOCK_FAILED },
  { call: "read", args: [FD.ready, { stack: 0 }, 1] },
  { call: "write", args: [FD.ready, "!", 1], orExit: LANDLOCK_FAILED },
  { call: "close", args: [FD.ready] },
];

/** Bubblewrap's init asks to die with its parent only after it has forked the command. It has done so once it sleeps. */
async function untilInitIsTied(bubblewrap: number | undefined): Promise<void> {
  const init = readText(`/proc/${bubblewrap}/task/${bubblewrap}/children`)?.trim();
  while (init && /\) [RD] /.test(readText(`/proc/${init}/stat`) ?? "")) await sleep(1);
}

export interface Running {
  child: ChildProcess;
  /** `started` is false when some layer failed, in which case the command never ran. */
  ended: Promise<{ started: boolean; status: number; landlockFailed: boolean }>;
}

// Ctrl-C reaches the whole job, and bubblewrap would answer it by killing the command.
const PRELUDE = 'trap "" INT QUIT; [ -z "$0" ] || echo $$ > "$0" || exit 1; exec "$@"';

export function startBubblewrap(launch: Launch, calls?: readonly Call[]): Running {
  const { host, argv, streams, terminal, cgroup = "", hostCwd = "/" } = launch;
  const command = [host.bwrap, "--args", String(FD.options), "--", INSIDE.entry, ...argv];
  const [program = "", ...args] = terminal || cgroup ? ["/bin/sh", "-c", PRELUDE, cgroup, ...command] : command;
  // Options and variables go through a pipe: on a command line others could read them, and in its environment they would act on the host.
  const child = childProcess().spawn(program, args, {
    cwd: hostCwd,
    env: {},
    detached: !terminal,
    stdio: [...streams, "pipe", "pipe", "pipe", "pipe"],
  });
  const pipe = (fd: number): Socket => ((child.stdio as unknown[])[fd] as Socket).on("error", () => {});
  const send = (fd: number, data: string | Buffer): Promise<void> =>
    new Promise((resolve) => pipe(fd).end(data, resolve));
  // Bubblewrap begins once the first two have ended, and needs the entry only when its mounts are made.
  const supplied = Promise.all([
    send(FD.options, `${bubblewrapOptions(launch).join("\0")}\0`),
    send(FD.seccomp, seccompFilter(host.architecture)),
  ])
    .then(launch.meanwhile)
    .then(() => void pipe(FD.entry).end(executableOf(calls ?? entryCalls(launch), host.architecture)));
  supplied.catch(() => endProcessTrees(livePid(child)).then(() => pipe(FD.entry).destroy()));

  let started = false;
  const ready = pipe(FD.ready).once("data", () => {
    started = true;
    // A process that has just ended cannot be read, and needs no answer.
    untilInitIsTied(child.pid).then(
      () => ready.write("!"),
      () => ready.destroy(),
    );
  });
  const ended: Running["ended"] = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", () =>
      resolve({
        started,
        status: shellStatus(child),
        landlockFailed: !started && child.exitCode === LANDLOCK_FAILED,
      }),
    );
  });
  return { child, ended: ended.finally(() => supplied) };
}
