import fs from "node:fs";
import path from "node:path";
import { entriesOf, entryAt, realPath } from "../host/files.ts";

const LONGEST_BYTES = 256 * 1024;

/**
 * An attempt's evidence folder, given that of the task's last attempt. Workers can write below the records folder,
 * so a link anywhere in `evidence/<task>/<attempt>` leads nowhere.
 */
function folderOf(lastEvidence: string | null, attempt: number): string | undefined {
  if (lastEvidence === null) return undefined;
  const records = path.resolve(lastEvidence, "../../..");
  const folder = path.join(realPath(records), path.relative(records, lastEvidence), "..", String(attempt));
  return realPath(folder) === folder ? folder : undefined;
}

export function listEvidence(lastEvidence: string | null, attempt: number): string[] {
  const folder = folderOf(lastEvidence, attempt);
  return (folder ? entriesOf(folder) : []).flatMap((entry) => (entry.isFile() ? entry.name : [])).sort();
}

/** The end of one of the listed files. Undefined for any other name. */
export function readEvidence(lastEvidence: string | null, attempt: number, name: string): string | undefined {
  const folder = folderOf(lastEvidence, attempt);
  if (!folder || !listEvidence(lastEvidence, attempt).includes(name)) return undefined;
  const file = path.join(folder, name);
  const handle = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    // Checked once it is open, since its path may have been swapped meanwhile. A hard link may be any file's other name.
    const opened = fs.fstatSync(handle);
    if (!opened.isFile() || opened.nlink > 1 || realPath(file) !== file || entryAt(file)?.ino !== opened.ino)
      return undefined;
    const end = Buffer.alloc(Math.min(opened.size, LONGEST_BYTES));
    const skipped = opened.size - end.length;
    fs.readSync(handle, end, 0, end.length, skipped);
    return `${skipped > 0 ? `[The first ${skipped} bytes are left out]\n` : ""}${end}`;
  } finally {
    fs.closeSync(handle);
  }
}
