import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, ifPresent, realPath, remove } from "../host/files.ts";

/** A change to one of the user's files. A file that is absent reads as "". */
export interface FileChange {
  file: string;
  rewrite(text: string): string;
  /** For a new file. */
  mode?: number;
}

export type FileAction = "create" | "update" | "delete";

export function badSettings(file: string, problem: string): Refusal {
  return new Refusal("INVALID_CONFIG", `${file} ${problem}. No file was changed`, {
    details: { file },
    next: [{ id: "preview-init", why: "Correct the file, then see what init would do", argv: ["init", "--dry-run"] }],
  });
}

/** Strict, because bytes that were decoded loosely would be written back as something else. */
export function readSettingsText(file: string): string | undefined {
  try {
    const bytes = ifPresent(() => fs.readFileSync(file));
    return bytes && new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    throw badSettings(file, `cannot be read as UTF-8 text (${(error as Error).message})`);
  }
}

/** What the change would do now, if anything. Refuses one that could not be written. */
export function previewChange({ file, rewrite }: FileChange, keepIfEmpty: boolean): FileAction | undefined {
  const before = readSettingsText(file);
  const after = rewrite(before ?? "");
  if (after === (before ?? "")) return undefined;
  let folder = path.dirname(realPath(file));
  while (!entryAt(folder)) folder = path.dirname(folder);
  if (!entryAt(folder)?.isDirectory()) throw badSettings(file, `cannot be written, because ${folder} is not a folder`);
  try {
    for (const needed of before === undefined ? [folder] : [folder, file]) fs.accessSync(needed, fs.constants.W_OK);
  } catch (error) {
    throw badSettings(file, `cannot be written (${(error as Error).message})`);
  }
  return before === undefined ? "create" : after === "" && !keepIfEmpty ? "delete" : "update";
}

/** Replaces the file in one step, through any link, and keeps its mode. A running client may save it meanwhile; then this starts over. */
export function applyChange(change: FileChange, keepIfEmpty: boolean): void {
  const real = realPath(change.file);
  const before = readSettingsText(real);
  const after = change.rewrite(before ?? "");
  if (after === "" && !keepIfEmpty) {
    remove(real);
    return;
  }
  const draft = `${real}.hedgerow-${process.pid}`;
  fs.mkdirSync(path.dirname(real), { recursive: true });
  try {
    fs.writeFileSync(draft, after, { flush: true, mode: 0o600 });
    fs.chmodSync(draft, entryAt(real)?.mode ?? change.mode ?? 0o644);
    if (readSettingsText(real) === before) fs.renameSync(draft, real);
    else applyChange(change, keepIfEmpty);
  } finally {
    remove(draft);
  }
}
