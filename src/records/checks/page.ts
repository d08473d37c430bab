import path from "node:path";
import { fieldLine, fieldText, type Markdown, readMarkdown } from "../../markdown/document.ts";
import { folderNamesIn, markdownNamesIn } from "../../markdown/files.ts";
import type { Line } from "../../markdown/lines.ts";
import { isBlank, isBullet, labelOf, withoutBullet } from "../../markdown/outline.ts";
import { isDate, ordinalOf } from "../names.ts";

export interface Fault {
  /** A stable id for the check. */
  kind: string;
  file: string;
  /** Null when the fault is in a name, or the file is absent. */
  line: number | null;
  message: string;
}

/** A kind of record: which entries of its folder are records, and the faults of one. */
export interface RecordKind {
  recordsIn(folder: string): string[];
  check(record: string): Iterable<Fault>;
}

export interface Page extends Markdown {
  file: string;
  name: string;
}

export function fault(kind: string, file: string, line: number | null, message: string): Fault {
  return { kind, file, line, message };
}

/** Empty when the file has gone since it was listed. */
export function pageAt(file: string): Page[] {
  const document = readMarkdown(file);
  return document ? [{ ...document, file, name: path.basename(file) }] : [];
}

export function pagesIn(folder: string): Page[] {
  return markdownNamesIn(folder).flatMap((name) => pageAt(path.join(folder, name)));
}

export function pagesButIndex(folder: string): string[] {
  return markdownNamesIn(folder).filter((name) => name.toLowerCase() !== "index.md");
}

export function liveFolders(folder: string): string[] {
  return folderNamesIn(folder).filter((name) => name.toLowerCase() !== "archive");
}

export function named(pages: readonly Page[], name: string): Page | undefined {
  return pages.find((page) => page.name.toLowerCase() === name.toLowerCase());
}

export function absent(kind: string, folder: string, name: string): Fault {
  return fault(kind, path.join(folder, name), null, `There is no ${name}`);
}

export function* checkFields(page: Page, names = ["title", "description"]): Iterable<Fault> {
  const error = page.frontmatter?.error;
  const lacking = names.filter((name) => fieldText(page, name) === undefined);
  if (error) yield fault("FIELD_MISSING", page.file, error.line, `The frontmatter cannot be read. ${error.message}`);
  else if (lacking.length > 0)
    yield fault("FIELD_MISSING", page.file, 1, `The frontmatter lacks ${lacking.join(" and ")}`);
}

export function* checkDate(page: Page | undefined): Iterable<Fault> {
  if (!page || page.frontmatter?.error) return;
  const date = fieldText(page, "date");
  if (date !== undefined && isDate(date)) return;
  const problem = date === undefined ? "The frontmatter lacks a date" : `"${date.slice(0, 40)}" is no valid date`;
  yield fault("DATE_INVALID", page.file, fieldLine(page, "date") ?? 1, `${problem}. Write it as YYYY-MM-DD`);
}

export function* checkNumbered({ file, name }: Page): Iterable<Fault> {
  if (ordinalOf(name) === undefined) yield fault("FILE_UNNUMBERED", file, null, "The name does not start with NN-");
}

/** The labels among some lines, bulleted or not, and whether each has text on its line or below it. */
export function labelsIn(lines: readonly Line[]): Map<string, { isFilled: boolean }> {
  const labels = new Map<string, { isFilled: boolean }>();
  let last: { isFilled: boolean; indent: number } | undefined;
  for (const line of lines.filter((found) => !isBlank(found))) {
    const label = labelOf(withoutBullet(line.text));
    const indent = line.text.search(/\S/);
    if (last && (indent > last.indent || !(label?.isBold || (label && isBullet(line))))) last.isFilled = true;
    if (!label || labels.get(label.name)?.isFilled) continue;
    last = { isFilled: label.value !== "", indent };
    labels.set(label.name, last);
  }
  return labels;
}

export const CODE_SPAN = /`+([^`]+)`+/g;
