import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CLI } from "./world.ts";

export const PROJECT = path.resolve(import.meta.dirname, "../..");

/** Copies the project as a clone would have it, with uncommitted edits too. */
export function copyProject(folder) {
  const listing = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: PROJECT,
    encoding: "utf8",
  });
  for (const file of listing.split("\0").filter((name) => name && fs.existsSync(path.join(PROJECT, name))))
    fs.cpSync(path.join(PROJECT, file), folder.path(file));
}

/** Puts the built CLI on a world's PATH as `hedgerow` and `git hedgerow`. */
export function putOnPath(world) {
  const script = `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`;
  world.top.write({ "installed/hedgerow": script, "installed/git-hedgerow": script }, 0o755);
  world.env.PATH = `${world.top.path("installed")}${path.delimiter}${world.env.PATH}`;
}

/** Runs a script that must succeed, and returns its output. */
export function shell(folder, script, program = "bash") {
  return execFileSync(program, ["-c", script], {
    cwd: folder.dir,
    env: folder.world.env,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 28,
    timeout: 100_000,
  });
}
