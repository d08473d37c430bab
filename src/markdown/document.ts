import fs from "node:fs";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { ifPresent } from "../host/files.ts";
import { countLineEnds, type Frontmatter, splitFrontmatter } from "./frontmatter.ts";

/** A file as it was saved. Every offset counts from the start of `text`, BOM included, and lines count from 1. */
export interface Markdown {
  text: string;
  /** The line ending that new lines should get. */
  eol: string;
  frontmatter: Frontmatter | undefined;
  body: string;
  bodyOffset: number;
  bodyLine: number;
}

/** Reads the frontmatter only. `treeOf` and `contentLines` read the body. */
export function parseMarkdown(text: string): Markdown {
  const { frontmatter, bodyOffset } = splitFrontmatter(text);
  return {
    text,
    eol: /\r\n?|\n/.exec(text)?.[0] ?? "\n",
    frontmatter,
    body: text.slice(bodyOffset),
    bodyOffset,
    bodyLine: 1 + countLineEnds(text.slice(0, bodyOffset)),
  };
}

/** Undefined when no regular file is there. */
export function readMarkdownBytes(file: string): Buffer | undefined {
  const found = ifPresent(() => fs.statSync(file, { throwIfNoEntry: false }));
  if (!found?.isFile()) return undefined;
  try {
    enforceLimit("markdown_bytes", found.size);
  } catch (error) {
    const { code, message, details, next } = error as Refusal;
    throw new Refusal(code, `${file} is too large. ${message}`, { details: { ...details, file }, next });
  }
  return ifPresent(() => fs.readFileSync(file));
}

export function readMarkdown(file: string): Markdown | undefined {
  const bytes = readMarkdownBytes(file);
  return bytes && parseMarkdown(bytes.toString());
}

/** A key is found in any letter case. `name` is in lower case. */
function keyOf({ frontmatter }: Markdown, name: string): string {
  const keys = frontmatter?.keyLines;
  return !keys || keys.has(name) ? name : ([...keys.keys()].find((key) => key.toLowerCase() === name) ?? name);
}

export function fieldLine(document: Markdown, name: string): number | undefined {
  return document.frontmatter?.keyLines.get(keyOf(document, name));
}

/** A field as trimmed text. An empty value, a list and a mapping all count as absent. */
export function fieldText(document: Markdown, name: string): string | undefined {
  const value = document.frontmatter?.value[keyOf(document, name)];
  return (value === undefined || typeof value === "object" ? "" : String(value).trim()) || undefined;
}
