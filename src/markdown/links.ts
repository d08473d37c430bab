import { unescape as decodePercents } from "node:querystring";
import type { Markdown } from "./document.ts";
import { destinationOf, lineOf, nodesIn, type Span, spanOf, treeOf } from "./tree.ts";

/** A link to a file by a relative path. Its span is the path as written, without any `#anchor` or `?query`. */
export interface RelativeLink extends Span {
  /** Decoded. */
  path: string;
  line: number;
}

const NOT_RELATIVE = /^(?:[a-z][a-z\d+.-]*:|[/#?]|$)/i;
const HTML_TARGET = /(?<=\s(?:src|href)=["'])[^"']+/gi;

/** Links, images, definitions and HTML attributes, in the order of the text. Code holds none. */
export function relativeLinks(document: Markdown): RelativeLink[] {
  const links: RelativeLink[] = [];
  if (!/\]\(|\]:|(?:src|href)=/i.test(document.body)) return links;
  const add = (url: string, start: number, written: string, line: number): void => {
    const path = decodePercents(url.replace(/[#?].*/s, ""));
    if (!NOT_RELATIVE.test(url)) links.push({ path, line, start, end: start + written.replace(/[#?].*/s, "").length });
  };
  for (const node of nodesIn(treeOf(document, "links"))) {
    const destination = destinationOf(document, node);
    const { start, end } = destination ?? spanOf(node);
    if (destination && "url" in node) {
      const bracket = document.text[start] === "<" ? 1 : 0;
      add(node.url, start + bracket, document.text.slice(start + bracket, end - bracket), lineOf(node));
    } else if (node.type === "html") {
      for (const { 0: url, index } of document.text.slice(start, end).matchAll(HTML_TARGET))
        add(url, start + index, url, lineOf(node));
    }
  }
  return links.sort((a, b) => a.start - b.start);
}

/** The `[text][label]` links whose definition holds one of the given destinations. */
export function referencesTo(document: Markdown, destinations: readonly Span[]): Span[] {
  const nodes = [...nodesIn(treeOf(document, "links"))];
  const holdsOne = ({ start, end }: Span): boolean =>
    destinations.some((found) => start <= found.start && found.end <= end);
  const labels = nodes.flatMap((node) => (node.type === "definition" && holdsOne(spanOf(node)) ? node.identifier : []));
  return nodes.filter((node) => node.type === "linkReference" && labels.includes(node.identifier)).map(spanOf);
}

/** A path as a link's destination. */
export function encodePath(path: string): string {
  return path
    .replace(/[\s%#?<>\\|:&"]/g, encodeURIComponent)
    .replaceAll("(", "%28")
    .replaceAll(")", "%29");
}

export function writeLink(text: string, path: string): string {
  return `[${text.replace(/[\\[\]]/g, "\\$&")}](${encodePath(path)})`;
}
