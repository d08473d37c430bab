import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { anchorOf, clueOf, covers, fold, overlaps } from "../../src/claims/pattern.ts";
import { resources } from "../support/claim-sets.ts";

const pattern = (resource) => ({ resource, kind: "pattern" });
const file = (resource) => ({ resource, kind: "file" });
const tree = (resource) => ({ resource, kind: "tree" });

/** Every sequence of one to `longest` units. */
function sequences(units, longest, separator) {
  if (longest === 1) return units;
  const shorter = sequences(units, longest - 1, separator);
  return [...units, ...shorter.flatMap((start) => units.map((unit) => start + separator + unit))];
}

/** The specification's wording as a regular expression, with a slash after every segment. */
function matcherOf({ resource, kind }) {
  const segment = (text) => (text === "**" ? "([^/]+/)*" : `${text.replaceAll("?", "[^/]").replaceAll("*", "[^/]*")}/`);
  const expression = new RegExp(`^${resource.split("/").map(segment).join("")}${kind === "tree" ? "" : "$"}`);
  return (path) => expression.test(`${path}/`);
}

// Each list of paths is long and deep enough to hold a witness for any two resources of that size.
test.for([
  ["within a segment", { segments: 1, characters: 4 }, sequences(["a", "b"], 7, "")],
  ["across segments", { segments: 4, characters: 1 }, sequences(["a", "b"], 8, "/")],
  ["at both levels", { segments: 2, characters: 2 }, sequences(sequences(["a", "b"], 3, ""), 3, "/")],
])("overlap agrees with brute force %s", ([, size, paths]) => {
  const verdicts = new Set();
  fc.assert(
    fc.property(resources("ab", size), resources("ab", size), (a, b) => {
      const widened = (side) => (a.kind === "pattern" || b.kind === "pattern" ? side : tree(side.resource));
      const [inA, inB] = [a, b].map(widened).map(matcherOf);
      const expected = paths.some((path) => inA(path) && inB(path));
      verdicts.add(expected);
      expect([overlaps(a, b, "none"), overlaps(b, a, "none")]).toEqual([expected, expected]);
    }),
    { numRuns: 2000 },
  );
  expect(verdicts.size).toBe(2);
});

test("a pattern covers, and overlaps, what picomatch matches", () => {
  const plain = ({ resource }) => !/(^|\/)\.\.?(\/|$)/.test(resource);
  // picomatch lets `**` inside a segment cross folders.
  const globs = resources("ab.", { characters: 3 }).filter(
    (glob) => glob.kind === "pattern" && plain(glob) && !/[^/]\*\*|\*\*[^/]/.test(glob.resource),
  );
  const paths = sequences(["a", "b", "ab", ".a", "a.b"], 3, "/");
  fc.assert(
    fc.property(globs, (glob) => {
      // It also varies on whether a last `**` may stand for nothing, so that is spelled out.
      const matches = picomatch([glob.resource, glob.resource.replace(/(\/\*\*)+$/, "")], { dot: true });
      const expected = paths.filter((path) => matches(path));
      expect(paths.filter((path) => covers(glob, path, "none"))).toEqual(expected);
      expect(paths.filter((path) => overlaps(glob, file(path), "none"))).toEqual(expected);
    }),
    { numRuns: 500 },
  );
});

test.for([
  [pattern("**/*.md"), file("src/a.ts"), false],
  [pattern("**/*.md"), tree("src"), true],
  [pattern("*"), file(".env"), true],
  [pattern("?.ts"), file("🌿.ts"), true],
  [pattern("a**b"), file("a/b"), false],
  [pattern("[id]/*"), file("[id]/page.tsx"), true],
  [pattern("[id]/*"), file("i/page.tsx"), false],
  [pattern("*.{ts,js}"), file("a.ts"), false],
  [pattern("!*"), file("a"), false],
  [pattern("(a|b)*"), file("a"), false],
  [pattern("a\\*"), file("a\\b"), true],
  [file("*"), file("a"), false],
  [file("a.d"), file("a.d/b"), true],
  [tree("src"), tree("src2"), false],
  [tree("."), file("a"), true],
  [tree("."), pattern("*/x"), true],
])("%j against %j: %s", ([a, b, expected]) => {
  expect([overlaps(a, b, "none"), overlaps(b, a, "none")]).toEqual([expected, expected]);
});

test("a file covers itself alone, and a tree everything below it", () => {
  const paths = ["a", "a/b", "ab"];
  expect(paths.map((path) => covers(file("a"), path, "none"))).toEqual([true, false, false]);
  expect(paths.map((path) => covers(tree("a"), path, "none"))).toEqual([true, true, false]);
});

test("spellings that fold together have one anchor", () => {
  const spellings = fc
    .array(fc.constantFrom(..."jJiIİσΣςeEéÉǰ", "\u030c", "\u0301", "\u0307", "\u0323"), { minLength: 1, maxLength: 4 })
    .map((characters) => characters.join(""));
  fc.assert(
    fc.property(spellings, fc.constantFrom("case", "unicode", "case+unicode"), (name, folding) => {
      expect(anchorOf(file(fold(name, folding)))).toBe(anchorOf(file(name)));
    }),
    { numRuns: 3000 },
  );
});

test("a pattern's clue is in the anchor of every file that it matches", () => {
  const piece = fc.constantFrom(..."aeEkK.-_%é/", "\u212a", "\u0301", "İ");
  const pieces = fc.array(fc.tuple(piece, fc.constantFrom("", "", "", "*", "?")), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(pieces, (parts) => {
      const glob = pattern(`**/x${parts.map(([text, wildcard]) => wildcard || text).join("")}`);
      expect(anchorOf(file(`x${parts.map(([text]) => text).join("")}`))).toContain(clueOf(glob));
    }),
    { numRuns: 3000 },
  );
  expect(clueOf(pattern("source/**/*.TS"))).toBe(".ts");
});

// A matcher that backtracks would not finish these in a lifetime.
test("patterns at the length limit are decided, however they are built", () => {
  const stars = "*a".repeat(510);
  const folders = "**/a/".repeat(200);
  expect(overlaps(pattern(`${stars}*b*`), file("a".repeat(4096)), "none")).toBe(false);
  expect(overlaps(pattern(`${stars}*b*`), pattern("?a".repeat(255)), "none")).toBe(false);
  expect(overlaps(pattern(`${stars}*b*`), pattern(`${stars}*c*`), "none")).toBe(true);
  expect(overlaps(pattern(`${folders}**/b/**`), file(`${"a/".repeat(2000)}a`), "none")).toBe(false);
  expect(overlaps(pattern(`${folders}**/b/**`), pattern(`${folders}**/c/**`), "none")).toBe(true);
});
