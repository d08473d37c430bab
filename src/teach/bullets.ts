import type { Markdown } from "../markdown/document.ts";
import { contentLines } from "../markdown/lines.ts";
import {
  findSection,
  headingAt,
  isBlank,
  isBullet,
  listItems,
  sectionsOf,
  withoutBullet,
} from "../markdown/outline.ts";

/** The Markdown of each bullet's first paragraph, on one line: those under `heading`, or all. */
export function bulletsOf(document: Markdown, heading?: string): string[] {
  const all = contentLines(document);
  const lines = heading ? (findSection(sectionsOf(all), heading.toLowerCase())?.lines ?? []) : all;
  return listItems(lines).flatMap(([first, ...rest]) => {
    const end = rest.findIndex((line, at) => isBlank(line) || isBullet(line) || headingAt(rest, at));
    const wrapped = rest.slice(0, end < 0 ? undefined : end).map(({ text }) => text);
    return fromParagraph([withoutBullet(first.text), ...wrapped].join(" ")) || [];
  });
}

/** Splits a bullet of the form `**Label**: text`, or `**Label:** text`. */
export function labelled(bullet: string): { label: string; text: string } | undefined {
  const [, , label, text] = /^(\*\*|__)(.+?)(?::\1|\1 ?:) ?(.+)$/.exec(bullet) ?? [];
  return label && text ? { label: label.trim(), text } : undefined;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

const BLOCK_START = /^(\d+(?=[.)]( |$))|(?=[#>]|[-+*_]+( |$)|```|~~~|\[.*\]:))/;

/** Text as one line of Markdown that can open no heading, list, quotation or fence. */
export function asParagraph(text: string): string {
  return oneLine(text).replace(BLOCK_START, "$1\\");
}

function fromParagraph(source: string): string {
  const line = oneLine(source);
  const bare = line.replace(/^(\d*)\\/, "$1");
  return BLOCK_START.test(bare) ? bare : line;
}

/** Code and addresses, in which Markdown has no escapes. */
const LITERAL = "(?<!`)(`+)(?!`).*?(?<!`)\\1(?!`)|<https?://[^\\s<>]*>";
const EMPHASIS = new RegExp(String.raw`${LITERAL}|([\\*]|~(?=~)|(?<![a-z\d])_|_(?![a-z\d]))`, "gi");
const ESCAPED = new RegExp(String.raw`${LITERAL}|\\([\\*~_])`, "gi");

/** A flag's words as a paragraph in which `__init__.py` and globs keep their marks. Code spans and links still work. */
export function asWords(text: string): string {
  return asParagraph(oneLine(text).replace(EMPHASIS, (whole, _ticks, mark) => (mark ? `\\${mark}` : whole)));
}

export function fromWords(bullet: string): string {
  return bullet.replace(ESCAPED, (whole, _ticks, mark) => mark ?? whole);
}
