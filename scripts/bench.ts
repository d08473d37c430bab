// Times the built CLI as whole processes. Usage: npm run bench [-- <part of a scenario's name>…]

import os from "node:os";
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
import { makeScratch } from "./scratch.ts";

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

const wanted = process.argv.slice(2);
const chosen = SCENARIOS.filter(({ name }) => wanted.length === 0 || wanted.some((part) => name.includes(part)));
if (chosen.length === 0) {
  console.error(`No scenario matches. There are: ${SCENARIOS.map(({ name }) => name).join("; ")}`);
  process.exit(2);
}

const rows: Row[] = [];
let gitVersion = "";
for (const scenario of chosen) {
  console.error(`Measuring ${scenario.name}…`);
  const scratch = makeScratch("bench");
  try {
    gitVersion = scratch.git(scratch.dir, "--version");
    rows.push(...(await measure(scratch, scenario)));
  } finally {
    await scratch.remove();
  }
}
console.log(`\n${markdownTable(rows)}\n`);
console.log(`Node ${process.version}, ${gitVersion}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`);
