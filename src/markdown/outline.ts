import type { Line } from "./lines.ts";

// Records are checked line by line, since people indent and space them more freely than CommonMark reads them.

export interface Heading {
  depth: number;
  /** Without its markers, emphasis or closing colon. */
  title: string;
  /** Its last line, which is the underline if it has one. */
  last: Line;
}

const BULLET = /^[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)/;

export function isBlank(line: Line | undefined): boolean {
  return !line?.text.trim();
}

export function isBullet({ text }: Line): boolean {
  return BULLET.test(text) && !/^\s*([-*])(?:\s*\1){2}[-*\s]*$/.test(text);
}

export function withoutBullet(text: string): string {
  return text.replace(BULLET, "").trim();
}

function plainTitle(text: string): string {
  const words = text.replaceAll("**", "").trim().split(/\s+/);
  if (/^#+$/.test(words.at(-1) ?? "")) words.pop();
  return words.join(" ").replace(/ ?:$/, "");
}

export function headingAt(lines: readonly Line[], at: number): Heading | undefined {
  const [line, below] = [lines[at], lines[at + 1]];
  if (!line || isBlank(line)) return undefined;
  const marks = /^ {0,3}(#{1,6})(?=\s|$)/.exec(line.text);
  if (marks) return { depth: marks[1]?.length ?? 1, title: plainTitle(line.text.slice(marks[0].length)), last: line };
  const isUnderlined = below?.number === line.number + 1 && /^(?:={2,}|-{2,})\s*$/.test(below.text);
  if (!isUnderlined || /^\s/.test(line.text) || isBullet(line) || !isBlank(lines[at - 1])) return undefined;
  return { depth: below.text.startsWith("=") ? 1 : 2, title: plainTitle(line.text), last: below };
}

export interface Section extends Heading {
  line: number;
  /** Up to the next heading that is no deeper. */
  lines: Line[];
}

export function sectionsOf(lines: readonly Line[]): Section[] {
  const sections: Section[] = [];
  let open: Section[] = [];
  for (const [at, line] of lines.entries()) {
    const heading = headingAt(lines, at);
    if (heading) open = open.filter(({ depth }) => depth < heading.depth);
    for (const section of open) if (line !== section.last) section.lines.push(line);
    if (!heading) continue;
    const section = { ...heading, line: line.number, lines: [] };
    open.push(section);
    sections.push(section);
  }
  return sections;
}

/** `title` is in lower case. */
export function findSection(sections: readonly Section[], title: string, depth?: number): Section | undefined {
  return sections.find((found) => found.title.toLowerCase() === title && found.depth === (depth ?? found.depth));
}

export interface Label {
  /** In lower case. */
  name: string;
  value: string;
  isBold: boolean;
  /** Where the value starts in the text. */
  valueAt: number;
}

const LABEL = /^\s*(?:(\*\*|__)([^*:]{1,80}?)(?::\1|\1 ?:)|([^\s*:`][^*:`]{0,40}):)\s*/;

/** `Name: value`, `**Name:** value` or `**Name**: value`. */
export function labelOf(text: string): Label | undefined {
  const found = LABEL.exec(text);
  if (!found) return undefined;
  const [{ length: valueAt }, bold, boldName, plainName = ""] = found;
  const name = (boldName ?? plainName).trim().replace(/\s+/g, " ").toLowerCase();
  return { name, value: text.slice(valueAt).trimEnd(), isBold: bold !== undefined, valueAt };
}

/** The outermost items of the lists in `lines`, each with the lines up to the next. */
export function listItems(lines: readonly Line[], opens: (line: Line) => boolean = isBullet): [Line, ...Line[]][] {
  const items: [Line, ...Line[]][] = [];
  let indent = Infinity;
  for (const line of lines) {
    const own = line.text.replaceAll("\t", "    ").search(/\S/);
    if (opens(line) && own < indent + 2) {
      items.push([line]);
      indent = own;
    } else items.at(-1)?.push(line);
  }
  return items;
}
