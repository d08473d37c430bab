// The pattern algebra. A resource is a sequence of segments in which `**` stands for any run of segments,
// and a segment is a sequence of characters in which `*` stands for any run of characters. One routine
// decides at both levels whether two sequences have an instance in common.

import type { Folding } from "../ownership/session.ts";
import type { Resource } from "./claim.ts";

const ANY_RUN = Symbol("* or **");
const ANY_CHARACTER = Symbol("?");

type Sequence<Unit> = readonly (Unit | typeof ANY_RUN)[];
type Character = string | typeof ANY_CHARACTER;
/** A segment without wildcards stays a string. */
type Segment = string | Sequence<Character>;

/** Visits each pair of positions once, so it takes at most `a.length * b.length` steps. */
function sequencesMeet<Unit>(a: Sequence<Unit>, b: Sequence<Unit>, unitsMeet: (x: Unit, y: Unit) => boolean): boolean {
  // reached[j]: what precedes a[i] and what precedes b[j] can stand for the same text.
  let reached = new Set([0]);
  for (let i = 0; reached.size > 0; i++) {
    const next = new Set<number>();
    const x = a[i];
    for (const j of reached) {
      const y = b[j];
      if (x === undefined && y === undefined) return true;
      if (x === ANY_RUN || y === ANY_RUN) {
        // The run ends here, or takes in the other side's next unit.
        if (x !== undefined) next.add(j);
        if (y !== undefined) reached.add(j + 1);
      } else if (x !== undefined && y !== undefined && unitsMeet(x, y)) {
        next.add(j + 1);
      }
    }
    reached = next;
  }
  return false;
}

function charactersMeet(x: Character, y: Character): boolean {
  return x === y || x === ANY_CHARACTER || y === ANY_CHARACTER;
}

function segmentsMeet(x: Segment, y: Segment): boolean {
  return typeof x === "string" && typeof y === "string"
    ? x === y
    : sequencesMeet<Character>([...x], [...y], charactersMeet);
}

export function hasWildcard(text: string): boolean {
  return /[*?]/.test(text);
}

function parseSegment(segment: string): Segment | typeof ANY_RUN {
  if (segment === "**") return ANY_RUN;
  if (!hasWildcard(segment)) return segment;
  return [...segment].map(
    (character) => ({ "*": ANY_RUN, "?": ANY_CHARACTER })[character] ?? character,
  ) as Sequence<Character>;
}

export function fold(text: string, folding: Folding): string {
  const composed = folding === "unicode" || folding === "case+unicode" ? text.normalize("NFC") : text;
  // Lower case alone spells sigma by its place in the word.
  return folding === "case" || folding === "case+unicode" ? composed.toLowerCase().replaceAll("ς", "σ") : composed;
}

function segmentsOf(resource: string, folding: Folding): string[] {
  return resource === "." ? [] : fold(resource, folding).split("/");
}

function parse({ resource, kind }: Resource, folding: Folding): Sequence<Segment> {
  const segments = segmentsOf(resource, folding);
  if (kind === "pattern") return segments.map(parseSegment);
  return kind === "tree" ? [...segments, ANY_RUN] : segments;
}

/** Whether some path belongs to both. A file also meets what lies below its name, since the two cannot both exist. */
export function overlaps(a: Resource, b: Resource, folding: Folding): boolean {
  const neitherIsPattern = a.kind !== "pattern" && b.kind !== "pattern";
  const [first, second] = [a, b].map((side) => parse(neitherIsPattern ? { ...side, kind: "tree" } : side, folding));
  return sequencesMeet(first ?? [], second ?? [], segmentsMeet);
}

export function covers(resource: Resource, path: string, folding: Folding): boolean {
  return sequencesMeet(parse(resource, folding), segmentsOf(path, folding), segmentsMeet);
}

/**
 * The literal start of a resource, fully folded, as "a/b/". Two resources can only overlap when
 * one's anchor starts the other's, which an index can answer.
 */
export function anchorOf({ resource, kind }: Resource): string {
  const segments = segmentsOf(resource, "case+unicode");
  const end = kind === "pattern" ? segments.findIndex(hasWildcard) : segments.length;
  return segments
    .slice(0, end)
    .map((segment) => `${segment}/`)
    .join("");
}
