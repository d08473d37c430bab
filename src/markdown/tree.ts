import type { Nodes, Root } from "mdast";
import { type CompileContext, fromMarkdown, type Token } from "mdast-util-from-markdown";
import { gfmStrikethroughFromMarkdown } from "mdast-util-gfm-strikethrough";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { gfmStrikethrough } from "micromark-extension-gfm-strikethrough";
import { gfmTable } from "micromark-extension-gfm-table";
import type { Markdown } from "./document.ts";

export interface Span {
  start: number;
  end: number;
}

/** Where each link's destination lies in the body, which the tree itself does not say. */
const destinations = new WeakMap<object, Span>();

function noteDestination(this: CompileContext, { start, end }: Token): undefined {
  destinations.set(this.stack.at(-1) ?? {}, { start: start.offset, end: end.offset });
}

/** Emphasis and brackets can take the parser quadratic time, so a reader that needs neither leaves them as text. */
const LEFT_OUT = {
  all: [],
  links: ["attention", "strikethrough"],
  code: ["attention", "strikethrough", "labelStartLink", "labelStartImage", "labelEnd"],
  blocks: [
    "attention",
    "strikethrough",
    "labelStartLink",
    "labelStartImage",
    "labelEnd",
    "codeText",
    "htmlText",
    "table",
  ],
} satisfies Record<string, string[]>;
export type Detail = keyof typeof LEFT_OUT;

const trees = new WeakMap<Markdown, Partial<Record<Detail, Root>>>();

/** The body with tables and strikethrough, parsed once. Its offsets and lines are those of the whole text. */
export function treeOf(document: Markdown, detail: Detail = "all"): Root {
  const parsed = trees.get(document) ?? {};
  trees.set(document, parsed);
  parsed[detail] ??= parse(document, LEFT_OUT[detail]);
  return parsed[detail];
}

function parse({ body, bodyLine, bodyOffset }: Markdown, leftOut: readonly string[]): Root {
  // The parser would skip a second BOM without counting it.
  const tree = fromMarkdown(body.replace(/^\uFEFF/, " "), {
    // An HTML block would swallow a fence or heading that follows `<details>` with no blank line between.
    extensions: [gfmTable(), gfmStrikethrough({ singleTilde: false }), { disable: { null: ["htmlFlow", ...leftOut] } }],
    mdastExtensions: [
      gfmTableFromMarkdown(),
      gfmStrikethroughFromMarkdown(),
      { enter: { resourceDestination: noteDestination, definitionDestination: noteDestination } },
    ],
  });
  for (const { position } of nodesIn(tree)) {
    if (!position) continue;
    for (const edge of ["start", "end"] as const) {
      const { line, column, offset = 0 } = position[edge];
      position[edge] = { line: line + bodyLine - 1, column, offset: offset + bodyOffset };
    }
  }
  return tree;
}

/** A node and all below it, in the order of the text. It keeps its own stack, so no nesting is too deep. */
export function* nodesIn(top: Nodes): Generator<Nodes> {
  const pending = [top];
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    if ("children" in node) for (const child of node.children.toReversed()) pending.push(child);
  }
}

export function spanOf({ position }: Nodes): Span {
  return { start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 };
}

export function lineOf({ position }: Nodes): number {
  return position?.start.line ?? 1;
}

/** The destination of a link, an image or a definition, with its `<>` if it has them. */
export function destinationOf({ bodyOffset }: Markdown, node: Nodes): Span | undefined {
  const span = destinations.get(node);
  return span && { start: span.start + bodyOffset, end: span.end + bodyOffset };
}
