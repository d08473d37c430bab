import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { createHash } from "../host/digest.ts";
import { entryAt } from "../host/files.ts";
import { applyEdits, type Edit, editMarkdown } from "../markdown/edit.ts";
import { CHARSET, VIEWPORT } from "./chrome.ts";
import { attribute, elementsNamed, type Node, parsePage, textOf } from "./dom.ts";
import { type Html, lines } from "./html.ts";
import { type Linking, linkLessons } from "./lesson-links.ts";
import { type Authored, type Chrome, type Fault, fillingEdits, readAuthored } from "./regions.ts";
import { requireWithin } from "./size.ts";

/** A lesson that only waits for its chrome, which needs the title of every other. */
export interface Prepared extends Omit<Authored, "nodes"> {
  edits: Edit[];
  /** What a page needs in its head and this one lacks. */
  lacks: Html[];
  unresolved: string[];
  /** Of the text that were read. */
  digest: string;
}

export interface Lesson {
  title: string | undefined;
  content: Prepared | Fault;
}

export function readLesson(file: string, linking: Omit<Linking, "within">): Lesson {
  const entry = entryAt(file);
  if (!entry?.isFile()) return { title: undefined, content: { reason: "it is a link, or no regular file" } };
  requireWithin("lesson_bytes", file, entry.size);
  const bytes = fs.readFileSync(file);
  if (!isUtf8(bytes)) return { title: undefined, content: { reason: "it is not UTF-8, so an edit would damage it" } };
  const source = bytes.toString();
  const authored = readAuthored(source);
  if ("reason" in authored) return { title: titleOf(parsePage(source)), content: authored };

  const { text, nodes, regions } = withMain(authored);
  const within = { start: regions.header.end, end: regions.footnav.start };
  const { edits, unresolved } = linkLessons(text, nodes, { ...linking, within });
  return {
    title: titleOf(nodes),
    content: {
      text,
      regions,
      edits,
      lacks: lackedBefore(regions.style.start, nodes),
      unresolved,
      digest: digestOf(source),
    },
  };
}

/** A lesson that someone saved since it was read is theirs, and the write is dropped. */
export type Outcome = "same" | "saved" | "dropped";

export function writeLesson(file: string, lesson: Prepared, chrome: Chrome): Outcome {
  const { text, regions, edits, lacks, digest } = lesson;
  const filling = fillingEdits(regions, { ...chrome, style: lines([...lacks, chrome.style]) }, eolOf(text));
  const filled = applyEdits(text, [...filling, ...edits]);
  // Or this run would write what the next one refuses.
  requireWithin("lesson_bytes", file, Buffer.byteLength(filled));
  const decision = editMarkdown(file, ({ text: now }): { edits: Edit[]; outcome: Outcome } => {
    if (now === filled) return { edits: [], outcome: "same" };
    if (digestOf(now) !== digest) return { edits: [], outcome: "dropped" };
    return { edits: [{ start: 0, end: now.length, text: filled }], outcome: "saved" };
  });
  return decision?.outcome ?? "dropped";
}

/** Read again once wrapped, since the new element can change what a stray closing tag closes. */
function withMain(authored: Authored): Authored {
  const hasMain = ({ nodes }: Authored): boolean => elementsNamed(nodes, "main").length > 0;
  if (hasMain(authored)) return authored;
  const { text, regions } = authored;
  const [start, end, eol] = [regions.header.end, regions.footnav.start, eolOf(text)];
  const wrapped = readAuthored(
    applyEdits(text, [{ start, end, text: `${eol}<main>${text.slice(start, end)}</main>${eol}` }]),
  );
  return "reason" in wrapped || !hasMain(wrapped) ? authored : wrapped;
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function eolOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

function titleOf(nodes: Node[]): string | undefined {
  return ["h1", "title"].flatMap((name) => elementsNamed(nodes, name).slice(0, 1).map(textOf)).find(Boolean);
}

/** A browser looks for the charset in a page's first bytes, and the styles would push a later one out of them. */
function lackedBefore(offset: number, nodes: Node[]): Html[] {
  const early = elementsNamed(nodes, "meta").filter((meta) => (meta.sourceCodeLocation?.startOffset ?? 0) < offset);
  const said = early.map((meta) =>
    attribute(meta, "charset") ? "content-type" : (attribute(meta, "name") ?? attribute(meta, "http-equiv")),
  );
  return Object.entries({ "content-type": CHARSET, viewport: VIEWPORT }).flatMap(([name, tag]) =>
    said.some((given) => given?.toLowerCase() === name) ? [] : tag,
  );
}
