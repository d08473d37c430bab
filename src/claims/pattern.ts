// The pattern algebra. A resource is a sequence of segments in which `**` stands for any run of segments,
// and a segment is a sequence of characters in which `*` stands for any run of characters. One routine
// decides at both levels whether two sequences have an instance in common.

import type { Folding } from "../ownership/session.ts";
import type { Resource } from "./claim.ts";

const ANY_RUN = Symbol("* or **");
const ANY_CHARACTER = Symbol("?");

type Sequence<Unit> = readonly (Unit | typeof ANY_RUN)[];
type Character = string | typeof ANY_CHARACTER;
type Segment = Sequence<Character>;
type UnitsMeet<Unit> = (x: Unit, y: Unit) => boolean;

/** Units before the first run on either side must meet one for one, and so must those after the last. */
function sequencesMeet<Unit>(a: Sequence<Unit>, b: Sequence<Unit>, unitsMeet: UnitsMeet<Unit>): boolean {
  const shortest = Math.min(a.length, b.length);
  let head = 0;
  for (; head < shortest; head++) {
    const [x, y] = [a[head], b[head]];
    if (x === ANY_RUN || y === ANY_RUN) break;
    if (!unitsMeet(x as Unit, y as Unit)) return false;
  }
  let tail = 0;
  for (; head + tail < shortest; tail++) {
    const [x, y] = [a.at(-1 - tail), b.at(-1 - tail)];
    if (x === ANY_RUN || y === ANY_RUN) break;
    if (!unitsMeet(x as Unit, y as Unit)) return false;
  }
  return middlesMeet(a.slice(head, a.length - tail), b.slice(head, b.length - tail), unitsMeet);
}

/** Visits each pair of positions once, so it takes at most `a.length * b.length` steps. */
function middlesMeet<Unit>(a: Sequence<Unit>, b: Sequence<Unit>, unitsMeet: UnitsMeet<Unit>): boolean {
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
  return sequencesMeet(x, y, charactersMeet);
}

export function hasWildcard(text: string): boolean {
  return /[*?]/.test(text);
}

const WILDCARDS = new Map<string, Character | typeof ANY_RUN>([
  ["*", ANY_RUN],
  ["?", ANY_CHARACTER],
]);

function parseSegment(segment: string): Segment | typeof ANY_RUN {
  return segment === "**" ? ANY_RUN : [...segment].map((character) => WILDCARDS.get(character) ?? character);
}

export function fold(text: string, folding: Folding): string {
  // Lower case alone spells sigma by its place in the word.
  const lowered = folding === "case" || folding === "case+unicode" ? text.toLowerCase().replaceAll("ς", "σ") : text;
  // Composing comes last, because some letters have a composed form in lower case only.
  return folding === "unicode" || folding === "case+unicode" ? lowered.normalize("NFC") : lowered;
}

function segmentsOf(resource: string, folding: Folding): string[] {
  return resource === "." ? [] : fold(resource, folding).split("/");
}

/** A large commit compares each claim with many paths, and each path with many claims. */
const parsed = new WeakMap<Resource, { folding: Folding; sequence: Sequence<Segment> }>();

function parse(subject: Resource, folding: Folding): Sequence<Segment> {
  const known = parsed.get(subject);
  if (known?.folding === folding) return known.sequence;
  const segments = segmentsOf(subject.resource, folding);
  const sequence = segments.map(subject.kind === "pattern" ? parseSegment : (segment) => [...segment]);
  if (subject.kind === "tree") sequence.push(ANY_RUN);
  parsed.set(subject, { folding, sequence });
  return sequence;
}

function isAtOrBelow(name: string, folder: string, folding: Folding): boolean {
  return folder === "." || `${fold(name, folding)}/`.startsWith(`${fold(folder, folding)}/`);
}

/** Whether some path belongs to both. A file also meets what lies below its name, since the two cannot both exist. */
export function overlaps(a: Resource, b: Resource, folding: Folding): boolean {
  if (a.kind === "pattern" || b.kind === "pattern")
    return sequencesMeet(parse(a, folding), parse(b, folding), segmentsMeet);
  return isAtOrBelow(a.resource, b.resource, folding) || isAtOrBelow(b.resource, a.resource, folding);
}

export function covers(claim: Resource, path: string, folding: Folding): boolean {
  if (claim.kind === "file") return fold(claim.resource, folding) === fold(path, folding);
  if (claim.kind === "tree") return isAtOrBelow(path, claim.resource, folding);
  return overlaps(claim, { resource: path, kind: "file" }, folding);
}

/** Tests many paths against many claims, without comparing each path with each file claim. */
export function coveredByAny(claims: readonly Resource[], folding: Folding): (path: string) => boolean {
  const files = new Set(claims.map(({ resource }) => fold(resource, folding)));
  const wider = claims.filter(({ kind }) => kind !== "file");
  return (path) => files.has(fold(path, folding)) || wider.some((claim) => covers(claim, path, folding));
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

/**
 * Text that is in the anchor of every file that a pattern matches, or "". It is plain ASCII,
 * and leaves out a letter that an accent may follow, so that no folding can change it.
 */
export function clueOf(pattern: Resource): string {
  const rest = fold(pattern.resource, "case+unicode").slice(anchorOf(pattern).length);
  const runs = rest.match(/[a-z0-9.-]+(?=[a-z0-9./-]|$)/g) ?? [];
  return runs.reduce<string>((longest, run) => (run.length > longest.length ? run : longest), "");
}
