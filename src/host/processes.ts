import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { isWithin } from "./files.ts";

export interface RunningProcess {
  pid: number;
  parent: number;
  group: number;
  /** The command line, with spaces between the arguments. */
  command: string;
}

/** How many children to run at once: enough to keep every core busy while some wait. */
export function parallelism(): number {
  return os.availableParallelism() * 2;
}

const PASSING_MS = 200;

export const hasProc = process.platform === "linux";

/** It takes 3 ms to load, which a command that starts nothing should not pay. */
export function childProcess(): typeof import("node:child_process") {
  return process.getBuiltinModule("node:child_process");
}

/** A process may end, or be another user's, at any point of a reading. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function pids(): number[] {
  return fs.readdirSync("/proc").map(Number).filter(Number.isInteger);
}

function readProcess(pid: number): RunningProcess[] {
  const found = ifReadable(() => {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const command = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
    return state === "Z" ? [] : [{ pid, parent: Number(parent), group: Number(group), command }];
  });
  return found ?? [];
}

export function outputOf(program: string, args: string[]): Promise<string> {
  return new Promise((resolve) =>
    childProcess().execFile(program, args, { maxBuffer: 1 << 26 }, (_error, stdout) => resolve(stdout)),
  );
}

/** The live processes: all of them, or those named. */
export async function listProcesses(only?: readonly number[]): Promise<RunningProcess[]> {
  if (hasProc) return (only ?? pids()).flatMap(readProcess);
  const table = await outputOf("ps", ["-axww", "-o", "pid=,ppid=,pgid=,state=,command="]);
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)$/gm)]
    .map(([, pid, parent, group, command = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      command,
    }))
    .filter(({ pid }) => only?.includes(pid) ?? true);
}

/** The processes whose current folder is in one of `folders`. */
export async function processesIn(folders: readonly string[]): Promise<RunningProcess[]> {
  const cwds: [number, string | undefined][] = hasProc
    ? pids().map((pid) => [pid, ifReadable(() => fs.readlinkSync(`/proc/${pid}/cwd`))])
    : [...(await outputOf("lsof", ["-d", "cwd", "-Fpn"])).matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(
        ([, pid, cwd]) => [Number(pid), cwd],
      );
  const inside = cwds.filter(([, cwd]) => cwd !== undefined && folders.some((folder) => isWithin(folder, cwd)));
  return inside.length === 0 ? [] : listProcesses(inside.map(([pid]) => pid));
}

function pipesOf(pid: number): string[] {
  return [0, 1, 2].flatMap((fd) => ifReadable(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? []);
}

/** True when one's standard output is the other's standard input. */
function isPiped(a: number, b: number): boolean {
  const [[aIn, ...aOut], [bIn, ...bOut]] = [pipesOf(a), pipesOf(b)];
  const feeds = (outputs: string[], input = ""): boolean => input.startsWith("pipe:") && outputs.includes(input);
  return feeds(aOut, bIn) || feeds(bOut, aIn);
}

/** The processes that work in a folder, other than this one, its ancestors and its pipeline. One that is gone within a moment was only looking. */
export async function strangersIn(folder: string): Promise<RunningProcess[]> {
  const inside = await processesIn([folder]);
  if (inside.length === 0) return [];
  const lineage: RunningProcess[] = [];
  for (let [next] = await listProcesses([process.pid]); next; [next] = await listProcesses([next.parent]))
    lineage.push(next);

  const pipeline = lineage.map(({ pid }) => pid);
  let rest = inside.filter(({ pid }) => !pipeline.includes(pid));
  for (const member of pipeline) {
    const joined = rest.filter(({ pid, group }) => (hasProc ? isPiped(member, pid) : group === lineage[0]?.group));
    pipeline.push(...joined.map(({ pid }) => pid));
    rest = rest.filter((other) => !joined.includes(other));
  }
  for (let waited = 0; rest.length > 0 && waited < PASSING_MS; waited += 20) {
    await sleep(20);
    rest = await listProcesses(rest.map(({ pid }) => pid));
  }
  return rest;
}

function signal(pid: number, name: NodeJS.Signals): void {
  ifReadable(() => process.kill(pid, name));
}

/** Ends processes and all their descendants. SIGTERM comes first, so that Git removes its own lock files. */
export async function endProcessTrees(roots: readonly number[]): Promise<void> {
  if (roots.length === 0) return;
  const all = await listProcesses();
  const doomed = new Set(roots);
  for (const pid of doomed) for (const child of all) if (child.parent === pid) doomed.add(child.pid);
  for (const name of ["SIGTERM", "SIGKILL"] as const) {
    for (const pid of doomed) signal(pid, name);
    for (let waited = 0; waited < 1000; waited += 10) {
      if ((await listProcesses([...doomed])).length === 0) return;
      await sleep(10);
    }
  }
}

/** The process that holds a write lock on a file, where the system tells. */
export async function lockHolder(file: string): Promise<RunningProcess | undefined> {
  const inode = fs.statSync(file, { throwIfNoEntry: false })?.ino;
  const pid = hasProc
    ? ifReadable(() => fs.readFileSync("/proc/locks", "utf8"))?.match(
        new RegExp(`WRITE (\\d+) \\w+:\\w+:${inode} `),
      )?.[1]
    : (await outputOf("lsof", ["-t", file])).split("\n").find((other) => Number(other) !== process.pid);
  return pid ? (await listProcesses([Number(pid)]))[0] : undefined;
}
