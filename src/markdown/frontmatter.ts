import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";

export interface Frontmatter {
  /** The line of the opening `---`. */
  line: number;
  /** Empty when there is an `error`. */
  value: Record<string, unknown>;
  error?: { message: string; line: number };
  /** The line of each top-level key. */
  keyLines: Map<string, number>;
  /** Where the YAML lies in the text, without the `---` lines. */
  start: number;
  end: number;
}

const OPENING = /^\uFEFF?(?:\s*[\r\n])?---[ \t]*(?:\r\n?|\n)/;

/** Pasted text can have one after a key, where YAML takes only a plain space. */
export const NO_BREAK_SPACE = /(?<=^[\w-]{1,64}:)\u00A0/gm;

export function countLineEnds(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}

export function splitFrontmatter(text: string): { frontmatter?: Frontmatter; bodyOffset: number } {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return { bodyOffset: text.startsWith("\uFEFF") ? 1 : 0 };
  const start = opening.length;
  const line = countLineEnds(opening);
  const closer = /(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/g;
  closer.lastIndex = start;
  const closing = closer.exec(text);
  const end = closing?.index ?? start;
  const content = closing ? parseYaml(text.slice(start, end), line) : unreadable("It has no closing --- line", line);
  return { frontmatter: { line, start, end, ...content }, bodyOffset: closing ? closer.lastIndex : start };
}

type Content = Pick<Frontmatter, "value" | "error" | "keyLines">;

function unreadable(message: string, line: number): Content {
  return { value: {}, keyLines: new Map(), error: { message, line } };
}

function parseYaml(source: string, linesAbove: number): Content {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => linesAbove + lineCounter.linePos(offset).line;
  // The library's own search for repeated keys is quadratic.
  const options = { lineCounter, prettyErrors: false, uniqueKeys: false, logLevel: "error" } as const;
  const yaml = parseDocument(source.replace(/\r\n?/g, "\n").replace(NO_BREAK_SPACE, " "), options);
  const [error] = yaml.errors;
  if (error) return unreadable(error.message, lineAt(Math.min(error.pos[0], source.trimEnd().length)));
  if (yaml.contents === null) return { value: {}, keyLines: new Map() };
  if (!isMap(yaml.contents)) return unreadable("It is not a mapping of keys to values", lineAt());
  const repeated = repeatedKey(yaml);
  if (repeated) return unreadable(`The key ${repeated.name} is given twice`, lineAt(repeated.offset));
  const keyLines = new Map(yaml.contents.items.map(({ key }) => [String(key), lineAt(offsetOf(key))]));
  try {
    return { value: yaml.toJS(), keyLines };
  } catch (badAlias) {
    return unreadable((badAlias as Error).message, lineAt());
  }
}

function offsetOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

function repeatedKey(yaml: Document): { name: string; offset?: number } | undefined {
  let repeated: { name: string; offset?: number } | undefined;
  visit(yaml, {
    Map(_place, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) repeated ??= { name: String(key), offset: offsetOf(key) };
        seen.add(key.value);
      }
    },
  });
  return repeated;
}
