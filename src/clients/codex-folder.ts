import fs from "node:fs";
import path from "node:path";
import { entryAt } from "../host/files.ts";

export const CODEX_HOOKS_FILE = ".codex/hooks.json";

/** Codex runs the main checkout's hooks in a worktree only if that has a `.codex` folder. An empty one will do, and Git does not see it. */
export function lacksCodexFolder(repository: string, worktree: string): boolean {
  return Boolean(
    entryAt(path.join(repository, CODEX_HOOKS_FILE)) && entryAt(worktree) && !entryAt(path.join(worktree, ".codex")),
  );
}

export function addCodexFolder(repository: string, worktree: string): void {
  if (lacksCodexFolder(repository, worktree)) fs.mkdirSync(path.join(worktree, ".codex"), { recursive: true });
}
