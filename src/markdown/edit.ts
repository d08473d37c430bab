import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, realPath, remove } from "../host/files.ts";
import { type Markdown, parseMarkdown, readMarkdownBytes } from "./document.ts";
import type { Span } from "./tree.ts";

/** Puts `text` in the place of a span, which is empty for an insertion. */
export interface Edit extends Span {
  text: string;
}

/** The spans must not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = "";
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return result + text.slice(from);
}

/** Bytes that were decoded loosely would be written back as something else. */
export function requireEditable(file: string, bytes: Buffer): void {
  if (!isUtf8(bytes))
    throw new Refusal("FILESYSTEM_ERROR", `${file} is not UTF-8, so an edit would damage it. Save it as UTF-8`, {
      details: { file },
    });
}

/**
 * Replaces a file in one step, through any link, keeping its mode and every byte that `decide` does not name.
 * If someone saves it meanwhile, `decide` is asked again. Hedgerow's own writers also hold `withRecordsLock`.
 * Gives the last decision, or undefined when there is no such file.
 */
export function editMarkdown<Decision extends { edits: readonly Edit[] }>(
  file: string,
  decide: (document: Markdown) => Decision,
): Decision | undefined {
  const real = realPath(file);
  for (let before = readMarkdownBytes(real); before; before = readMarkdownBytes(real)) {
    const document = parseMarkdown(before.toString());
    const decision = decide(document);
    const after = applyEdits(document.text, decision.edits);
    if (after === document.text) return decision;
    requireEditable(file, before);
    if (replaceIfUnchanged(real, before, after)) return decision;
  }
  return undefined;
}

/** The ending of a file that is about to replace a record. A kill can leave one behind. */
export const DRAFT_SUFFIX = ".hedgerow-draft";

function replaceIfUnchanged(file: string, before: Buffer, after: string): boolean {
  const draft = path.join(path.dirname(file), `.${process.pid}${DRAFT_SUFFIX}`);
  try {
    remove(draft);
    fs.writeFileSync(draft, after, { flush: true, flag: "wx", mode: 0o600 });
    fs.chmodSync(draft, entryAt(file)?.mode ?? 0o644);
    const unchanged = readMarkdownBytes(file)?.equals(before) ?? false;
    if (unchanged) fs.renameSync(draft, file);
    return unchanged;
  } finally {
    remove(draft);
  }
}
