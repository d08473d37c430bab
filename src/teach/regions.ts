import { applyEdits, type Edit } from "../markdown/edit.ts";
import type { Span } from "../markdown/tree.ts";
import { type Node, parsePage } from "./dom.ts";
import type { Html } from "./html.ts";

/** In the order that a lesson has them. */
export const REGIONS = ["style", "header", "footnav", "scripts"] as const;
export type Region = (typeof REGIONS)[number];
export type Chrome = Record<Region, Html>;

const MARKER = new RegExp(String.raw`<!--\s*(/?)hedgerow:teach:(${REGIONS.join("|")})\s*-->`, "gi");

interface Marker extends Span {
  /** As `markersOf` spells it. */
  name: string;
}

/** Why a file is left alone. */
export interface Fault {
  reason: string;
  /** The first marker that a lesson lacks. */
  missing?: string;
}

/** A lesson as it was authored: with nothing in its regions. */
export interface Authored {
  text: string;
  nodes: Node[];
  /** Each region, from the start of one marker to the end of the other, and the place between them. */
  regions: Record<Region, Span & { inside: number }>;
}

export function markersOf(region: string): [open: string, close: string] {
  return [`<!-- hedgerow:teach:${region} -->`, `<!-- /hedgerow:teach:${region} -->`];
}

const EXPECTED = REGIONS.flatMap(markersOf);

/** The regions are emptied before parsing, since in a long course they are most of each file. */
export function readAuthored(source: string): Authored | Fault {
  const written = markersIn(source);
  // Only a parser can tell a marker from its likeness in a script, an attribute or a text area.
  const real = faultIn(written) ? commentsAmong(written, parsePage(source)) : written;
  const fault = faultIn(real) ?? contentAtRisk(source, real);
  if (fault) return fault;

  const text = applyEdits(
    source,
    pairsOf(real).map(([open, close]) => ({ start: open.end, end: close.start, text: "" })),
  );
  const nodes = parsePage(text);
  const markers = commentsAmong(markersIn(text), nodes);
  const regions = pairsOf(markers).map(([{ start, end: inside }, { end }], at) => [
    REGIONS[at],
    { start, inside, end },
  ]);
  return faultIn(markers) ?? { text, nodes, regions: Object.fromEntries(regions) };
}

export function fillingEdits(regions: Authored["regions"], chrome: Chrome, eol: string): Edit[] {
  return REGIONS.map((region) => {
    const { inside } = regions[region];
    const text = `\n${chrome[region].markup}\n`;
    return { start: inside, end: inside, text: eol === "\n" ? text : text.replaceAll("\n", eol) };
  });
}

function markersIn(source: string): Marker[] {
  return [...source.matchAll(MARKER)].map(({ 0: whole, 1: slash, 2: region = "", index }) => ({
    name: markersOf(region.toLowerCase())[slash ? 1 : 0],
    start: index,
    end: index + whole.length,
  }));
}

function commentsAmong(markers: Marker[], nodes: Node[]): Marker[] {
  const comments = nodes.filter(({ nodeName }) => nodeName === "#comment");
  const starts = new Set(comments.map(({ sourceCodeLocation }) => sourceCodeLocation?.startOffset));
  return markers.filter(({ start }) => starts.has(start));
}

function faultIn(markers: Marker[]): Fault | undefined {
  const names = markers.map(({ name }) => name);
  const missing = EXPECTED.filter((name) => !names.includes(name));
  if (missing.length > 0) {
    const lacks = missing.length === EXPECTED.length ? "every marker, such as" : "the marker";
    return { reason: `it lacks ${lacks} ${missing[0]}`, missing: missing[0] };
  }
  const repeated = EXPECTED.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  if (repeated) return { reason: `it repeats the marker ${repeated}` };
  const early = names.findIndex((name, at) => name !== EXPECTED[at]);
  return early < 0 ? undefined : { reason: `its marker ${names[early]} must come after ${EXPECTED[early]}` };
}

/** The chrome has neither of these, so in a region they are the author's, put there by a misplaced marker. */
function contentAtRisk(source: string, markers: Marker[]): Fault | undefined {
  const [, ...inBody] = pairsOf(markers);
  const [open] = inBody.find(([{ end }, { start }]) => /<(h1|main)[\s>]/i.test(source.slice(end, start))) ?? [];
  return open && { reason: `its own content is inside the region ${open.name}, where it would be replaced` };
}

function pairsOf(markers: Marker[]): [Marker, Marker][] {
  return markers.flatMap((close, at) => {
    const open = markers[at - 1];
    return open && at % 2 === 1 ? [[open, close]] : [];
  });
}
