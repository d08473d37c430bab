import path from "node:path";
import { entryAt, isWithin, realPath } from "../../host/files.ts";
import type { Markdown } from "../../markdown/document.ts";
import type { Edit } from "../../markdown/edit.ts";
import { contentLines, type Line } from "../../markdown/lines.ts";
import { relativeLinks } from "../../markdown/links.ts";
import { headingAt, isBlank, labelOf } from "../../markdown/outline.ts";
import type { Span } from "../../markdown/tree.ts";
import type { Records } from "../../records/folder.ts";
import { boardFolder } from "./files.ts";

const NAMES = ["plan", "groundwork", "intake", "ready", "issue", "pull request"];

/** Its span is the value's. */
export interface HeaderLine extends Span {
  name: string;
  value: string;
  line: Line;
}

export interface Header {
  lines: HeaderLine[];
  /** The last line of the H1. */
  title: Line | undefined;
}

/** Below the first section's heading, "Plan: try a cache" is prose, and only a link, a path or a number counts. */
export function headerOf(task: Markdown): Header {
  const header: Header = { lines: [], title: undefined };
  const lines = contentLines(task);
  let inSections = false;
  for (const [at, line] of lines.entries()) {
    const heading = headingAt(lines, at);
    if (heading?.depth === 1 && !inSections) header.title ??= heading.last;
    else if (heading) inSections = true;
    const label = labelOf(line.text);
    if (!label || !NAMES.includes(label.name)) continue;
    if (inSections && (/^\s/.test(line.text) || !/^(?:#\d|\[.*\)$|[^\s/]*\/\S*$)/.test(label.value))) continue;
    const start = line.start + label.valueAt;
    header.lines.push({ name: label.name, value: label.value, line, start, end: start + label.value.length });
  }
  return header;
}

export function headerLine(task: Markdown, name: string): HeaderLine | undefined {
  return headerOf(task).lines.find((line) => line.name === name);
}

export function pullRequestsIn(line: HeaderLine | undefined): number[] {
  return [...(line?.value ?? "").matchAll(/#(\d+)\b/g)].map(([, digits]) => Number(digits));
}

/** What a `Plan:` or `Ready:` line names. Its span is the path as written. */
export interface Target extends Span {
  file: string;
  isFromRoot: boolean;
}

export function targetOf(records: Records, task: Markdown, line: HeaderLine | undefined): Target | undefined {
  const written = line && pathOn(task, line);
  if (!written) return undefined;
  const fromBoard = path.resolve(boardFolder(records), written.path);
  const fromRoot = path.resolve(records.root, written.path);
  const isFromRoot = !entryAt(fromBoard) && (isWithin(records.folder, fromRoot) || entryAt(fromRoot) !== undefined);
  return { start: written.start, end: written.end, file: isFromRoot ? fromRoot : fromBoard, isFromRoot };
}

function pathOn(task: Markdown, { value, start, end }: HeaderLine): (Span & { path: string }) | undefined {
  const link = relativeLinks(task).find((found) => found.start >= start && found.end <= end);
  const bare = /(?<=\]\()[^)]+|(?<=^[`<])[^`>]+|^[^[`<].*?\.md\b|^[^\s[`<]+/i.exec(value);
  if (link || !bare || bare[0].includes("\0")) return link;
  return { path: bare[0], start: start + bare.index, end: start + bare.index + bare[0].length };
}

export function isSameFile(a: string | undefined, b: string): boolean {
  return a !== undefined && realPath(a) === realPath(b);
}

export function setValue({ start, end, line }: HeaderLine, value: string): Edit {
  const gap = /\s/.test(line.text[start - line.start - 1] ?? "") ? "" : " ";
  return { start, end, text: gap + value };
}

export function insertAfter({ end }: Line, { eol }: Markdown, text: string): Edit {
  return { start: end, end, text: eol + text };
}

/** Puts a header line first: on top of the others if they follow the H1, and else in a paragraph of its own. */
export function insertFirst(task: Markdown, { title, lines }: Header, text: string): Edit {
  const { eol, bodyOffset } = task;
  const from = title?.next ?? bodyOffset;
  const first = lines.find(({ line }) => line.start >= from)?.line;
  if (first && task.text.slice(from, first.start).trim() === "")
    return { start: first.start, end: first.start, text: text + eol };
  const below = contentLines(task).find(({ start }) => start === from);
  const gap = from === task.text.length || (below && isBlank(below)) ? "" : eol;
  if (title) return insertAfter(title, task, eol + text + gap);
  const endsLine = !task.frontmatter || /[\r\n]/.test(task.text[from - 1] ?? "");
  return { start: from, end: from, text: (endsLine ? "" : eol) + text + eol + gap };
}
