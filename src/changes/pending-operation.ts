import fs from "node:fs";
import path from "node:path";
import { entryAt, readText, remove } from "../host/files.ts";

const FILES = ["MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"] as const;

/** The files by which Git knows that the next commit concludes a merge, cherry-pick or revert, with their text. */
export type PendingOperation = Partial<Record<(typeof FILES)[number], string>>;

export function readPendingOperation(gitDir: string): PendingOperation {
  const found = FILES.map((name) => [name, readText(path.join(gitDir, name))]);
  return Object.fromEntries(found.filter(([, text]) => text !== undefined));
}

export function reopenOperation(gitDir: string, pending: PendingOperation): void {
  if (!entryAt(gitDir)) return;
  for (const [name, text] of Object.entries(pending)) fs.writeFileSync(path.join(gitDir, name), text);
}

/** Git removes the files only after it has moved the branch, so a kill can leave them. Those of a later operation stay. */
export function closeOperation(gitDir: string, pending: PendingOperation): void {
  for (const [name, text] of Object.entries(pending))
    if (readText(path.join(gitDir, name)) === text) remove(path.join(gitDir, name));
}
