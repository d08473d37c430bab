import type fs from "node:fs";
import path from "node:path";
import { entriesOf } from "../host/files.ts";
import { DRAFT_SUFFIX } from "../markdown/edit.ts";

export const STORE_FOLDER = ".records.git";

/** The top-level names that the backup leaves out. */
const UNBACKED = ["tmp", "evidence", STORE_FOLDER];

/** `name` is a path from `.hedgerow`. */
export function isBacked(name: string): boolean {
  return !UNBACKED.includes(name.split("/", 1)[0] ?? "") && !name.endsWith(DRAFT_SUFFIX);
}

export interface Entry {
  /** From the top of the walk. */
  name: string;
  file: string;
  type: fs.Dirent;
}

/** Everything below a folder, other than what `skips` names and what lies in that. It follows no link. */
export function* walk(folder: string, skips?: (entry: Entry) => boolean, prefix = ""): Generator<Entry> {
  for (const type of entriesOf(folder)) {
    const entry = { name: prefix + type.name, file: path.join(folder, type.name), type };
    if (skips?.(entry)) continue;
    yield entry;
    if (type.isDirectory()) yield* walk(entry.file, skips, `${entry.name}/`);
  }
}
