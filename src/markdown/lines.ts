import type { Nodes } from "mdast";
import type { Markdown } from "./document.ts";
import { type Detail, nodesIn, type Span, spanOf, treeOf } from "./tree.ts";

/** `end` is before the line ending, and `next` after it. */
export interface Line extends Span {
  number: number;
  next: number;
  text: string;
}

function splitLines(body: string, { bodyOffset, bodyLine }: Markdown): Line[] {
  const lines: Line[] = [];
  for (const { 0: whole, 1: text = "", index } of body.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const start = bodyOffset + index;
    if (whole)
      lines.push({
        number: bodyLine + lines.length,
        start,
        end: start + text.length,
        next: start + whole.length,
        text,
      });
  }
  return lines;
}

function spansOf(document: Markdown, detail: Detail, wanted: (node: Nodes) => boolean): Span[] {
  return [...nodesIn(treeOf(document, detail))].filter(wanted).map(spanOf);
}

function outsideFences(lines: Line[], document: Markdown): Line[] {
  // Most records hold no fence, and then need no parsing.
  if (!/```|~~~/.test(document.body)) return lines;
  const opensFence = (start: number): boolean => /^(```|~~~)/.test(document.text.slice(start, start + 3));
  const fences = spansOf(document, "blocks", (node) => node.type === "code" && opensFence(spanOf(node).start));
  let at = 0;
  return lines.filter(({ start, end }) => {
    while ((fences[at]?.end ?? Infinity) <= start) at++;
    return (fences[at]?.start ?? Infinity) > end;
  });
}

/** The body's lines outside fences. */
export function contentLines(document: Markdown): Line[] {
  return outsideFences(splitLines(document.body, document), document);
}

/** The same lines, with each code span turned into as many spaces. */
export function proseLines(document: Markdown): Line[] {
  const { text, body, bodyOffset } = document;
  let masked = "";
  let from = bodyOffset;
  for (const { start, end } of body.includes("`")
    ? spansOf(document, "code", ({ type }) => type === "inlineCode")
    : []) {
    masked += text.slice(from, start) + text.slice(start, end).replace(/[^\r\n]/g, " ");
    from = end;
  }
  return outsideFences(splitLines(masked + text.slice(from), document), document);
}
