// Times the built CLI as whole processes. Usage: npm run bench [-- <part of a scenario's name>…]

import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import os from "node:os";
import path from "node:path";
import { amongClaims } from "./bench/claims.ts";
import { dashboardScenarios } from "./bench/dashboard.ts";
import { interfaces } from "./bench/interfaces.ts";
import { fiftySessions, mergeQueue, waking } from "./bench/landing.ts";
import { largeRepository } from "./bench/large-repository.ts";
import { lifecycle } from "./bench/lifecycle.ts";
import { markdownTable, measure, type Row, type Scenario } from "./bench/measure.ts";
import { recordsScenarios } from "./bench/records.ts";
import { sandbox } from "./bench/sandbox.ts";
import { tasksScenarios } from "./bench/tasks.ts";
import { teachScenarios } from "./bench/teach.ts";
import { teamScenarios } from "./bench/team.ts";
import { transferScenarios } from "./bench/transfer.ts";
import { makeScratch, PROJECT } from "./scratch.ts";

const JITI = path.join(PROJECT, "node_modules/.bin/jiti");

const SCENARIOS: Scenario[] = [
  lifecycle,
  amongClaims(1000),
  amongClaims(100_000),
  largeRepository,
  fiftySessions,
  waking,
  mergeQueue,
  sandbox,
  interfaces,
  ...dashboardScenarios,
  ...tasksScenarios,
  ...teamScenarios,
  ...teachScenarios,
  ...transferScenarios,
  ...recordsScenarios,
];

async function measureHere(scenario: Scenario): Promise<Row[]> {
  const scratch = makeScratch("bench");
  return measure(scratch, scenario).finally(scratch.remove);
}

/** A parent that has grown starts its children more slowly, and its size counts in their peak memory. */
async function measureApart({ name }: Scenario): Promise<Row[]> {
  console.error(`Measuring ${name}…`);
  const child = fork(JITI, [import.meta.filename, name], { serialization: "advanced" });
  let rows: Row[] = [];
  child.on("message", (measured: Row[]) => {
    rows = measured;
  });
  const [status] = await once(child, "close");
  if (status !== 0) throw new Error(`${name} failed`);
  return rows;
}

async function report(chosen: readonly Scenario[]): Promise<void> {
  const rows: Row[] = [];
  for (const scenario of chosen) rows.push(...(await measureApart(scenario)));
  const git = execFileSync("git", ["--version"], { encoding: "utf8" }).trim();
  console.log(`\n${markdownTable(rows)}\n`);
  console.log(`Node ${process.version}, ${git}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`);
}

const wanted = process.argv.slice(2);
const own = process.send && SCENARIOS.find(({ name }) => name === wanted[0]);
const chosen = SCENARIOS.filter(({ name }) => wanted.length === 0 || wanted.some((part) => name.includes(part)));
if (own) process.send?.(await measureHere(own), () => process.disconnect());
else if (chosen.length > 0) await report(chosen);
else {
  console.error(`No scenario matches. There are: ${SCENARIOS.map(({ name }) => name).join("; ")}`);
  process.exit(2);
}
