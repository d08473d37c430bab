import type { Edit } from "../markdown/edit.ts";
import type { Span } from "../markdown/tree.ts";
import { attribute, descendants, type Element, elementsNamed, type Node, textOf } from "./dom.ts";
import { html } from "./html.ts";

const MARK = "data-lesson-ref";

/** Links, code, controls, and the elements that can hold no link. */
const NOT_PROSE = new Set(
  `a code pre style script kbd samp summary label button select datalist textarea
   svg math title xmp iframe noembed noframes plaintext`.split(/\s+/),
);

const MENTION = /(?<![\p{L}\p{N}_])lesson(?:\s|&nbsp;|&#160;|&#xa0;)+(\d{4})(?![\p{L}\p{N}_])/iu;
/** The range of a text takes in any stray tag that the parser dropped, so tags are matched to be passed over. */
const TAG_OR_MENTION = new RegExp(`<[a-z/!][^>]*>|${MENTION.source}`, "giu");

export interface Linking {
  /** The lesson's own number. */
  own: string;
  /** The address of each lesson, by its number. */
  targets: ReadonlyMap<string, string>;
  /** The part of the text that may change. */
  within: Span;
}

/** Links each `lesson 0007` in the prose, and retargets or reverts the links of earlier runs. */
export function linkLessons(
  text: string,
  nodes: readonly Node[],
  { own, targets, within }: Linking,
): { edits: Edit[]; unresolved: string[] } {
  // By their start, because the parser copies a link that is closed out of order.
  const edits = new Map<number, Edit>();
  const unresolved = new Set<string>();
  const targetOf = (number: string, start: number): string | undefined => {
    if (number === own || start < within.start || start >= within.end) return undefined;
    if (!targets.has(number)) unresolved.add(number);
    return targets.get(number);
  };
  const replace = (start: number, end: number, markup: string): void =>
    void edits.set(start, { start, end, text: markup });

  const reverted = new Set<Element>();
  for (const link of elementsNamed(nodes, "a")) {
    const marked = attribute(link, MARK);
    const { startTag, endTag } = link.sourceCodeLocation ?? {};
    if (marked === undefined || !startTag) continue;
    if (startTag.startOffset < within.start || startTag.startOffset >= within.end) continue;
    // Someone who corrects the number in the words means the link to follow.
    const number = MENTION.exec(textOf(link))?.[1] ?? marked;
    if (!/^\d{4}$/.test(number)) continue;
    const href = targetOf(number, startTag.startOffset);
    if (href) replace(startTag.startOffset, startTag.endOffset, openingTag(href, number, link));
    else {
      reverted.add(link);
      for (const tag of [startTag, endTag]) if (tag) replace(tag.startOffset, tag.endOffset, "");
    }
  }

  const holdsProse = (element: Element): boolean => reverted.has(element) || !NOT_PROSE.has(element.tagName);
  for (const node of nodes[0] ? descendants(nodes[0], holdsProse) : []) {
    const place = node.sourceCodeLocation;
    // The range of the blank text in a table can take in stray content, which has nodes of its own.
    if (!("value" in node) || !place || !MENTION.test(node.value)) continue;
    const words = text.slice(place.startOffset, place.endOffset);
    for (const { 0: mention, 1: number, index } of words.matchAll(TAG_OR_MENTION)) {
      const start = place.startOffset + index;
      const href = number && targetOf(number, start);
      if (href) replace(start, start + mention.length, `${openingTag(href, number)}${mention}</a>`);
    }
  }
  return { edits: [...edits.values()], unresolved: [...unresolved].sort() };
}

/** Keeps any attribute that the author added to an `earlier` link. */
function openingTag(href: string, number: string, earlier?: Element): string {
  const added = earlier?.attrs.filter(({ name }) => name !== "href" && name !== MARK);
  return html`<a href="${href}" ${MARK}="${number}"${added?.map(({ name, value }) => html` ${name}="${value}"`)}>`
    .markup;
}
