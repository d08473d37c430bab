import fs from "node:fs";
import path from "node:path";
import { PROJECT, type Scratch, writeFiles } from "../scratch.ts";

/** Clones a repository, and gives it the example plan and a scripted agent. Returns the clone. */
export function makeDemoProject(scratch: Scratch, source: string, attemptMs: number): string {
  const main = path.join(scratch.dir, "project");
  scratch.git(scratch.dir, "clone", "--quiet", source, main);
  // The same story must work whatever the source has checked out or configured.
  scratch.git(main, "checkout", "--quiet", "-B", "main");
  scratch.git(main, "remote", "remove", "origin");
  const command = [process.execPath, path.join(PROJECT, "scripts/demo/worker.mjs"), String(attemptMs)];
  writeFiles(main, { "hedgerow.json": JSON.stringify({ agents: { script: { command } } }) });
  scratch.git(main, "add", "--force", "hedgerow.json");
  scratch.git(main, "commit", "--quiet", "--allow-empty", "-m", "Start the demo");
  fs.cpSync(path.join(PROJECT, "examples/plan"), path.join(main, ".hedgerow/tasks"), { recursive: true });
  return main;
}
