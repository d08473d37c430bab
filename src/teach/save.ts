import fs from "node:fs";
import path from "node:path";
import { entriesOf, entryAt, readText, remove, replaceFile } from "../host/files.ts";
import { DRAFT_SUFFIX } from "../markdown/edit.ts";

/** One name is enough under the lessons' lock, and the next write then clears what a kill left. */
export function draftIn(folder: string): string {
  return path.join(folder, `.teach${DRAFT_SUFFIX}`);
}

/** For a folder that only the holder of the lessons' lock writes drafts in. */
export function clearDrafts(folder: string): void {
  for (const { name } of entriesOf(folder)) if (name.endsWith(DRAFT_SUFFIX)) remove(path.join(folder, name));
}

/** Writes a generated file, unless it is current. A link there is replaced, and not followed. */
export function save(file: string, text: string): "same" | "saved" {
  if (entryAt(file)?.size === Buffer.byteLength(text) && readText(file) === text) return "same";
  const draft = draftIn(path.dirname(file));
  fs.mkdirSync(path.dirname(file), { recursive: true });
  remove(draft);
  replaceFile(file, text, { flush: true, draft });
  return "saved";
}
