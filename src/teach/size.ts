import fs from "node:fs";
import { LIMITS } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { ifPresent } from "../host/files.ts";
import { type Markdown, readMarkdown } from "../markdown/document.ts";

export function requireWithin(limit: "lesson_bytes" | "page_markdown_bytes", file: string, actual: number): void {
  const maximum = LIMITS[limit];
  if (actual <= maximum) return;
  const problem = `The limit is ${maximum} bytes, and it needs ${actual}`;
  throw new Refusal("LIMIT_EXCEEDED", `${file} is too large. ${problem}. Split it, or move its images into files`, {
    details: { limit, maximum, actual, file },
    next: [{ id: "build-again", why: "Then build again", argv: ["teach", "nav"] }],
  });
}

/** A Markdown file that a page shows whole. */
export function readPageSource(file: string): Markdown | undefined {
  requireWithin("page_markdown_bytes", file, ifPresent(() => fs.statSync(file))?.size ?? 0);
  return readMarkdown(file);
}
