import fs from "node:fs";
import path from "node:path";
import { entryAt, readText, remove, replaceFile } from "../host/files.ts";

// No transaction covers a client's folder, so a transfer lists here what it is about to put there.

export interface LoggedFile {
  target: string;
  /** Beside the target, where it is written first. */
  draft: string;
  /** Where the file that it replaces is kept until the end. */
  backup?: string;
  /** Of the finished draft. It tells this run's file from anyone else's. */
  stamp?: string;
}

export interface UndoLog {
  /** Those that did not exist, outermost first. */
  folders: string[];
  files: LoggedFile[];
  done: boolean;
}

export function stampOf(file: string): string | undefined {
  const entry = entryAt(file);
  return entry && `${entry.ino} ${entry.size} ${entry.mtimeMs}`;
}

export function saveLog(scratch: string, log: UndoLog): void {
  replaceFile(path.join(scratch, "undo.json"), JSON.stringify(log), { flush: true });
}

/** Someone has resumed the conversation since, so the files now hold work of their own. */
function isInUse({ target, stamp }: LoggedFile): boolean {
  const now = stampOf(target);
  return now !== undefined && now !== stamp && now.split(" ")[0] === stamp?.split(" ")[0];
}

function takeBack({ target, backup, stamp }: LoggedFile): void {
  if (stamp === undefined || stampOf(target) !== stamp) return;
  if (!backup) remove(target);
  else if (entryAt(backup)) fs.renameSync(backup, target);
}

/**
 * Ends a transfer from any point, and can be repeated: it takes the files back unless the log says `done`, and clears
 * the drafts. Returns what could not be removed.
 */
export function settleLog(scratch: string, { evenIfDone = false } = {}): string[] {
  const log: UndoLog = JSON.parse(readText(path.join(scratch, "undo.json")) ?? '{"folders":[],"files":[]}');
  const keep = (log.done && !evenIfDone) || log.files.some(isInUse);
  const left: string[] = [];
  const tried = (name: string, step: () => void): boolean => {
    try {
      step();
      return true;
    } catch {
      left.push(name);
      return false;
    }
  };
  for (const file of log.files.toReversed()) {
    const { target, draft, backup } = file;
    const isSettled = keep || tried(target, () => takeBack(file));
    for (const spare of backup && isSettled ? [draft, backup] : [draft]) tried(spare, () => remove(spare));
  }
  for (const folder of keep ? [] : log.folders.toReversed())
    if (entryAt(folder)?.isDirectory()) tried(folder, () => fs.rmdirSync(folder));
  remove(scratch);
  return left;
}
