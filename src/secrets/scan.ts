import { HINT, kindsIn } from "./formats.ts";

/** It never holds the value. */
export interface SecretHit {
  kind: string;
  line: number;
}

/** No format reaches further than this from its hint, so a line of megabytes costs only its hints. */
const REACH = 2048;

/**
 * The credentials in a text, each kind once a line. `hedgerow-allow-secret: <reason>` exempts its own line and
 * the next. Feed a long text in pieces that end at a line's end.
 */
export function scanSecrets(text: string): SecretHit[] {
  const hits: SecretHit[] = [];
  const hint = new RegExp(HINT, "g");
  const line = { number: 0, above: 0, start: 0, end: -1 };
  for (let found = hint.exec(text); found; found = hint.exec(text)) {
    while (line.end < found.index) {
      line.number++;
      line.above = line.start;
      line.start = line.end + 1;
      const end = text.indexOf("\n", line.start);
      line.end = end < 0 ? text.length : end;
    }
    const kinds = kindsOnLine(text.slice(line.start, line.end));
    if (kinds.size > 0 && !allowsSecret(text.slice(line.above, line.end)))
      for (const kind of kinds) hits.push({ kind, line: line.number });
    hint.lastIndex = line.end;
  }
  return hits;
}

function kindsOnLine(line: string): Set<string> {
  const stretches: { start: number; end: number }[] = [];
  for (const { index } of line.matchAll(new RegExp(HINT, "g"))) {
    const last = stretches.at(-1);
    if (last && index - REACH <= last.end) last.end = index + REACH;
    else stretches.push({ start: Math.max(0, index - REACH), end: index + REACH });
  }
  return new Set(stretches.flatMap(({ start, end }) => kindsIn(withoutEscapes(line.slice(start, end)))));
}

/** In JSON, the `n` of an escaped line break would join a key to the word before it. */
function withoutEscapes(text: string): string {
  return text.replace(/\\(?:[nrt]|(?="))/g, (sequence) => (sequence.length > 1 ? " " : ""));
}

/** The end of a comment is no reason, and nor is the secret itself, or the `<reason>` of a quoted refusal. */
function allowsSecret(lines: string): boolean {
  for (const [, rest = ""] of lines.matchAll(/hedgerow-allow-secret:([^\r\n]{0,300})/gi)) {
    const reason = rest.split(/-->|\*\/|\\n|<reason>/)[0] ?? "";
    const firstWord = reason.split(/\s+/).find((word) => /[\p{L}\p{N}]/u.test(word));
    if (firstWord && kindsIn(firstWord).length === 0) return true;
  }
  return false;
}
