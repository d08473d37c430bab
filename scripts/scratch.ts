import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const PROJECT = path.resolve(import.meta.dirname, "..");
export const CLI = path.join(PROJECT, "dist/hedgerow.cjs");

const GIT_CONFIG = `[user]
name = Hedgerow
email = hedgerow@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
`;

/** A temporary folder with a HOME and an environment of its own, so that a script touches nothing of the user's. */
export interface Scratch {
  dir: string;
  env: Record<string, string | undefined>;
  git(cwd: string, ...args: string[]): string;
  remove(): Promise<void>;
}

export function makeScratch(purpose: string): Scratch {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), `hedgerow-${purpose}-`)));
  const home = path.join(dir, "home");
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    CLAUDE_CONFIG_DIR: path.join(home, ".claude"),
    CODEX_HOME: path.join(home, ".codex"),
    GIT_CONFIG_NOSYSTEM: "1",
  };
  writeFiles(home, { ".gitconfig": GIT_CONFIG });
  return {
    dir,
    env,
    git: (cwd, ...args) => execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
    // Retried, because the trash may still be being slimmed in the background.
    remove: () => fs.promises.rm(dir, { recursive: true, force: true, maxRetries: 10 }),
  };
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}
