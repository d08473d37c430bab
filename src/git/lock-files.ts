import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { entryAt, remove } from "../host/files.ts";
import { listProcesses, processesIn } from "../host/processes.ts";

/** Commands that editors and pagers leave running, and that hold no lock while they do. */
const TAKES_NO_LOCK =
  /^\S+( -\S+( \S+=\S*)?)* (cat-file|check-attr|check-ignore|log|show|diff|blame|hedgerow|\S+--daemon)( |$)/;
const IS_GIT = /^(\S*[\\/])?git( |$)/;
const PATIENCE_MS = 1500;

/** The lock files that a killed update of these refs can leave. */
export function refLockFiles(commonDir: string, refs: readonly string[]): string[] {
  return [...refs.map((ref) => `${ref}.lock`), "packed-refs.lock", "packed-refs.new", "reftable/tables.list.lock"].map(
    (file) => path.join(commonDir, file),
  );
}

/** The lock files that a killed command in one worktree can leave. */
export function worktreeLockFiles(gitDir: string): string[] {
  return [
    "index.lock",
    "HEAD.lock",
    "ORIG_HEAD.lock",
    "AUTO_MERGE.lock",
    "CHERRY_PICK_HEAD.lock",
    "REVERT_HEAD.lock",
    "MERGE_RR.lock",
    "reftable/tables.list.lock",
  ].map((file) => path.join(gitDir, file));
}

/**
 * A lock file does not say whose it is. It is abandoned once it has outlasted
 * every Git that was working in `folders` when it was first seen.
 */
export async function isAbandoned(lockFile: string, folders: readonly string[]): Promise<boolean> {
  const seen = entryAt(lockFile);
  if (!seen) return false;
  let suspects = (await processesIn(folders)).filter(
    ({ command }) => IS_GIT.test(command) && !TAKES_NO_LOCK.test(command),
  );
  for (let waited = 0; suspects.length > 0 && waited < PATIENCE_MS && entryAt(lockFile); waited += 25) {
    await sleep(25);
    suspects = await listProcesses(suspects.map(({ pid }) => pid));
  }
  const now = entryAt(lockFile);
  return suspects.length === 0 && now?.ino === seen.ino && now.ctimeMs === seen.ctimeMs;
}

export async function clearAbandoned(lockFiles: readonly string[], folders: readonly string[]): Promise<void> {
  for (const file of lockFiles) if (await isAbandoned(file, folders)) remove(file);
}
