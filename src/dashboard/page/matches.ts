import type { Resource } from "../../claims/claim.ts";
import { anchorOf, clueOf, overlaps } from "../../claims/pattern.ts";

type Matcher = (pattern: string) => string[];

/** The claims change far more often than the files, so each pattern is matched once for a list of files. */
const matchers = new WeakMap<readonly string[], Matcher>();

export function filesMatching(files: readonly string[], pattern: string): string[] {
  const matcher = matchers.get(files) ?? matcherFor(files);
  matchers.set(files, matcher);
  return matcher(pattern);
}

function matcherFor(files: readonly string[]): Matcher {
  const below = new Map<string, (Resource & { anchor: string })[]>();
  for (const resource of files) {
    const file = { resource, kind: "file" as const, anchor: anchorOf({ resource, kind: "file" }) };
    for (let end = 0; end < file.anchor.length; end = file.anchor.indexOf("/", end) + 1) {
      const folder = file.anchor.slice(0, end);
      if (!below.get(folder)?.push(file)) below.set(folder, [file]);
    }
  }
  const known = new Map<string, string[]>();
  const search: Matcher = (resource) => {
    const pattern: Resource = { resource, kind: "pattern" };
    const clue = clueOf(pattern);
    return (below.get(anchorOf(pattern)) ?? [])
      .filter((file) => file.anchor.includes(clue) && overlaps(pattern, file, "none"))
      .map((file) => file.resource);
  };
  return (pattern) => {
    const found = known.get(pattern) ?? search(pattern);
    known.set(pattern, found);
    return found;
  };
}
