// Takes docs/dashboard.png while scripted agents work the demo's plan. It needs Chromium and a build.
// Usage: npx jiti scripts/screenshot.ts

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { makeDemoProject } from "./demo/project.ts";
import { withDashboard } from "./page.ts";
import { CLI, makeScratch, PROJECT } from "./scratch.ts";

const ATTEMPT_MS = 15_000;

const scratch = makeScratch("screenshot");
const main = makeDemoProject(scratch, PROJECT, ATTEMPT_MS);
const running: ChildProcess[] = [];

const hedgerow = (cwd: string, ...args: string[]): { worktree: string } =>
  JSON.parse(execFileSync(process.execPath, [CLI, ...args, "--json"], { cwd, env: scratch.env, encoding: "utf8" }));
const start = (cwd: string, ...args: string[]): number =>
  running.push(spawn(process.execPath, [CLI, ...args], { cwd, env: scratch.env, stdio: "ignore" }));

function session(branch: string, label: string, claims: string[], edits: string[] = []): string {
  const { worktree } = hedgerow(main, "session", "create", branch, "--label", label);
  if (claims.length > 0) hedgerow(worktree, "session", "claim", ...claims);
  for (const file of edits) fs.appendFileSync(path.join(worktree, file), `// ${label}\n`);
  return worktree;
}

/** Beside the plan's workers, these play people's own agents. */
function openSessions(): void {
  session("queue-batches", "Batch landings", ["src/landing", "test/landing"], ["src/landing/lead.ts"]);
  session("faster-hook", "Trim start-up", ["src/hooks", "src/cli"], ["src/hooks/edit.ts", "src/cli/main.ts"]);
  // It edits a file that it never claimed.
  session("colour-flag", "Add --colour", ["src/contract"], ["src/contract/view.ts", "src/cli/main.ts"]);
  hedgerow(session("doc-typos", "Fix typos", ["docs"], ["docs/concepts.md"]), "commit", "--all", "-m", "Fix typos");
  start(session("squash-notes", "Keep notes", ["src/sessions"]), "session", "claim", "src/landing/land.ts", "--wait");
}

try {
  await withDashboard(scratch, main, async (page, { url }) => {
    await page.goto(url);
    openSessions();
    start(main, "run");
    // One task has landed, and two are on their second attempt.
    await page.locator("#ready", { hasText: "hedgerow/review" }).waitFor();
    await page
      .locator(".task", { hasText: /running.*failed its audit/ })
      .nth(1)
      .waitFor();
    await page.locator("#trash li").waitFor();
    await page.waitForTimeout(1000);
    if ((await page.innerText("body")).includes(scratch.dir)) throw new Error("The page shows a path of this machine");
    await page.locator(".app").screenshot({ path: path.join(PROJECT, "docs/dashboard.png") });
  });
} finally {
  await Promise.all(running.map((child) => child.kill() && once(child, "exit")));
  await scratch.remove();
}
