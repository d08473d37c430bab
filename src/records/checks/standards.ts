import { stemOf } from "../../markdown/files.ts";
import { contentLines, type Line } from "../../markdown/lines.ts";
import { findSection, isBlank, isBullet, type Section, sectionsOf } from "../../markdown/outline.ts";
import { CODE_SPAN, checkFields, type Fault, fault, pageAt, pagesButIndex, type RecordKind } from "./page.ts";

const EXCLUSIONS = /does not govern(?:\*\*|__)?:(?:\*\*|__)?/i;

function firstSentence(statement: string): string {
  const outsideCode = statement.replace(CODE_SPAN, (span) => "x".repeat(span.length));
  const end = outsideCode.search(/(?<!\b(?:e\.g|i\.e))[.!?](?:\s|$)|\n\n/i);
  return end < 0 ? statement : statement.slice(0, end);
}

function wordsOf(path: string): string[] {
  const segments = path
    .toLowerCase()
    .replace(/<[^<>]*>|\*/g, "")
    .split("/");
  return segments
    .filter((segment, at) => !segment.startsWith(".") || at === segments.length - 1)
    .map((segment) => (segment.endsWith(".md") ? stemOf(segment) : segment).replace(/^\./, "").split(".", 1)[0] ?? "")
    .map((segment) => segment.split("-").filter(Boolean))
    .flatMap((parts) => (parts.length > 0 ? [parts.join("-"), ...parts] : []));
}

function isSameWord(a: string, b: string): boolean {
  const forms = (word: string): string[] => [word, `${word}s`, `${word}es`, word.replace(/y$/, "ies")];
  return forms(a).includes(b) || forms(b).includes(a);
}

function listsExclusions(lines: readonly Line[]): boolean {
  const at = lines.findIndex(({ text }) => EXCLUSIONS.test(text));
  const below = lines.slice(at + 1).find((line) => !isBlank(line));
  return at >= 0 && (Boolean(lines[at]?.text.split(EXCLUSIONS)[1]?.trim()) || (below !== undefined && isBullet(below)));
}

/** "It does not cover HTML attributes" claims nothing. */
function claimsAttribute(statement: string): boolean {
  return statement
    .replace(CODE_SPAN, "")
    .split(/[.,:;!?()–—]|\s-+\s|\b(?:but|and)\b/i)
    .some((clause) => /^attribute/i.test(/\battributes?\b|\b(?:not?|never)\b|n['’]t\b/i.exec(clause)?.[0] ?? ""));
}

function* checkScope(file: string, { line, lines }: Section): Iterable<Fault> {
  if (!listsExclusions(lines)) yield fault("EXCLUSIONS_MISSING", file, line, 'Scope has no "Does not govern:" list');
  const [statement = ""] = lines
    .map(({ text }) => text.trim())
    .join("\n")
    .trim()
    .split(EXCLUSIONS, 1);
  if (claimsAttribute(statement)) return;
  const paths = [...firstSentence(statement).matchAll(CODE_SPAN)].map(([, path = ""]) => path.trim());
  const words = [...new Set(paths.flatMap(wordsOf))];
  if (paths.length === 0) {
    const message = "Scope's first sentence names no path in backticks, and does not say that it governs an attribute";
    yield fault("SCOPE_UNANCHORED", file, line, message);
  } else if (!words.some((word) => isSameWord(word, stemOf(file).toLowerCase()))) {
    const message = `The name is not a word of the paths that it governs (${words.join(", ")}). A rename breaks citations of this file, so update those too`;
    yield fault("NAME_OFF_SCOPE", file, line, message);
  }
}

export const standards: RecordKind = {
  recordsIn: pagesButIndex,
  *check(file) {
    for (const page of pageAt(file)) {
      yield* checkFields(page);
      const scope = findSection(sectionsOf(contentLines(page)), "scope", 2);
      if (scope) yield* checkScope(file, scope);
      else yield fault("SCOPE_MISSING", file, 1, "There is no ## Scope section");
    }
  },
};
