import fs from "node:fs";
import path from "node:path";
import { entryAt, ifPresent, remove } from "../host/files.ts";
import { DRAFT_SUFFIX } from "../markdown/edit.ts";

/** One name is enough under the lessons' lock, and the next write then clears what a kill left. */
export function draftIn(folder: string): string {
  return path.join(folder, `.teach${DRAFT_SUFFIX}`);
}

/**
 * Replaces a file in one step, keeping its mode. A link there is replaced, and not followed.
 * `isStillWanted` is asked at the last moment, for a file that a person may save meanwhile.
 */
export function save(file: string, text: string, isStillWanted = (): boolean => true): "same" | "saved" | "dropped" {
  const bytes = Buffer.from(text);
  const entry = entryAt(file);
  if (entry?.isFile() && entry.size === bytes.length && ifPresent(() => fs.readFileSync(file))?.equals(bytes))
    return "same";
  const draft = draftIn(path.dirname(file));
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    remove(draft);
    fs.writeFileSync(draft, bytes, { flag: "wx", flush: true });
    if (entry?.isFile()) fs.chmodSync(draft, entry.mode);
    if (!isStillWanted()) return "dropped";
    fs.renameSync(draft, file);
    return "saved";
  } finally {
    remove(draft);
  }
}
