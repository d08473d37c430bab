/** Markup. A plain string is text, and `html` escapes it. */
export interface Html {
  readonly markup: string;
}

/** False and undefined stand for a part that does not apply. */
type Part = Html | string | number | false | undefined | readonly Part[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

export function trusted(markup: string): Html {
  return { markup };
}

export function html(pieces: TemplateStringsArray, ...parts: Part[]): Html {
  return trusted(pieces.reduce((markup, piece, index) => markup + markupOf(parts[index - 1]) + piece));
}

/** The parts that apply, each on a line. */
export function lines(parts: readonly Part[]): Html {
  return trusted(parts.map(markupOf).filter(Boolean).join("\n"));
}

function markupOf(part: Part): string {
  if (part === false || part === undefined) return "";
  if (typeof part !== "object") return String(part).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? "");
  return "markup" in part ? part.markup : part.map(markupOf).join("");
}
