export type Tone = "good" | "bad" | "warn" | "dim" | "strong";
/** A `time` is in ISO 8601, and is shown as how long ago it was. */
export type Cell = string | number | null | { text: string; tone: Tone } | { time: string };

/** A result as a person reads it. Text here is raw: the face that shows it escapes it. */
export type Block =
  | { line: Cell[] }
  | { columns?: string[]; rows: Cell[][] }
  | { heading: string; items: readonly string[] }
  | { verbatim: string }
  | { exports: Record<string, string> }
  | { commands: readonly { why: string; argv: string[]; destructive?: boolean }[] };

/** False stands for a block that does not apply. */
export type View = (Block | false)[];

export function toned(tone: Tone, text: string): Cell {
  return { text, tone };
}

export function line(...cells: Cell[]): Block {
  return { line: cells };
}

export function done(text: string): Block {
  return line(toned("good", "✓"), text);
}

export function note(text: string): Block {
  return line(toned("dim", text));
}

/** Labelled values, leaving out the absent ones. */
export function fields(values: Record<string, Cell | undefined>): Block {
  return {
    rows: Object.entries(values).flatMap(([name, value]) => (value == null ? [] : [[toned("dim", name), value]])),
  };
}
