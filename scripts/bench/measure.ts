import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { CLI, type Scratch, writeFiles } from "../scratch.ts";

export const BARE_NODE = "bare Node";

/** What a scenario drives. A command that fails stops the benchmark, so no refusal is ever timed. */
export interface Bench extends Scratch {
  /** Runs Hedgerow untimed, and returns its result. */
  hedgerow<Result>(cwd: string, ...args: string[]): Result;
  /** Times Hedgerow, against bare Node or against the row of `timeGit` that `baseline` names. */
  time<Result>(name: string, cwd: string, args: string[], baseline?: string): Result;
  timeGit(name: string, cwd: string, args: string[]): void;
  /** Starts Hedgerow untimed, beside whatever else runs. */
  start<Result>(cwd: string, ...args: string[]): Promise<Result>;
  /** Sets a baseline that is worked out, and not measured. */
  assume(name: string, ms: number): void;
  afterwards(cleanUp: () => Promise<void>): void;
  /** Times something other than one command. With no `baseline`, it is one. */
  timeWork(name: string, work: () => unknown, baseline?: string): Promise<void>;
}

type Round = (round: number) => void | Promise<void>;

export interface Scenario {
  name: string;
  rounds: number;
  /** It is long enough to need no round for the caches, and reads no memory. */
  isWarm?: boolean;
  /** Sets the scene, and returns one round's work. */
  prepare(bench: Bench): Round | Promise<Round>;
}

export interface Row {
  scenario: string;
  command: string;
  ms: number;
  baseline: string;
  baselineMs: number;
  peakMb: number;
}

/** Preloaded to learn a process's peak memory. It slows start-up, so that round is not timed. */
const MEMORY_PROBE = `process.on("exit", () =>
  require("node:fs").writeFileSync(__dirname + "/peak-kb", String(process.resourceUsage().maxRSS)));`;

/** Round 0 fills the caches and round 1 reads memory. Each later one times the baselines beside the commands. */
export async function measure(scratch: Scratch, scenario: Scenario): Promise<Row[]> {
  writeFiles(scratch.dir, { "empty.cjs": "", "probe.cjs": MEMORY_PROBE });
  const samples = new Map<string, number[]>();
  const commands = new Map<string, { baseline: string; peakMb: number }>();
  let round = scenario.isWarm ? 2 : 0;

  const node = (cwd: string, args: string[]): string =>
    execFileSync(process.execPath, args, { cwd, env: scratch.env, encoding: "utf8", maxBuffer: 1 << 30 });
  const timed = <T>(name: string, work: () => T): T => {
    const began = performance.now();
    const result = work();
    if (round > 1) samples.set(name, [...(samples.get(name) ?? []), performance.now() - began]);
    return result;
  };
  const cleanUps: (() => Promise<void>)[] = [];
  const bench: Bench = {
    ...scratch,
    assume: (name, ms) => void samples.set(name, [ms]),
    afterwards: (cleanUp) => void cleanUps.push(cleanUp),
    hedgerow: (cwd, ...args) => JSON.parse(node(cwd, [CLI, ...args, "--json"])),
    timeGit: (name, cwd, args) => void timed(name, () => scratch.git(cwd, ...args)),
    start: async (cwd, ...args) =>
      JSON.parse(
        (await promisify(execFile)(process.execPath, [CLI, ...args, "--json"], { cwd, env: scratch.env })).stdout,
      ),
    async timeWork(name, work, baseline) {
      const began = performance.now();
      await work();
      if (round > 1) samples.set(name, [...(samples.get(name) ?? []), performance.now() - began]);
      if (baseline) commands.set(name, { baseline, peakMb: Number.NaN });
    },
    time(name, cwd, args, baseline = BARE_NODE) {
      if (baseline === BARE_NODE) timed(baseline, () => node(scratch.dir, ["empty.cjs"]));
      const probe = round === 1 ? ["--require", path.join(scratch.dir, "probe.cjs")] : [];
      const output = timed(name, () => node(cwd, [...probe, CLI, ...args, "--json"]));
      if (round === 1)
        commands.set(name, { baseline, peakMb: Number(fs.readFileSync(path.join(scratch.dir, "peak-kb"))) / 1024 });
      return JSON.parse(output);
    },
  };
  try {
    const play = await scenario.prepare(bench);
    for (; round < scenario.rounds + 2; round++) await play(round);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }

  const median = (name: string): number => {
    const sorted = (samples.get(name) ?? []).toSorted((a, b) => a - b);
    return sorted[sorted.length >> 1] ?? Number.NaN;
  };
  return [...commands].map(([command, about]) => ({
    scenario: scenario.name,
    command,
    ms: median(command),
    baselineMs: median(about.baseline),
    ...about,
  }));
}

export function markdownTable(rows: readonly Row[]): string {
  const header = ["Scenario", "Command", "Median", "Baseline", "Ratio", "Peak memory"];
  const body = rows.map(({ scenario, command, ms, baseline, baselineMs, peakMb }) => [
    scenario,
    command,
    `${Math.round(ms)} ms`,
    `${baseline}, ${Math.round(baselineMs)} ms`,
    (ms / baselineMs).toFixed(2),
    Number.isNaN(peakMb) ? "" : `${Math.round(peakMb)} MB`,
  ]);
  const widths = header.map((_, column) => Math.max(...[header, ...body].map((row) => row[column]?.length ?? 0)));
  return [header, widths.map((width) => "-".repeat(width)), ...body]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}
