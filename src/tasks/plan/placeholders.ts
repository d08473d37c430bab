const WORDS = "TODO|TBD|FIXME|XXX|PLACEHOLDER";

/** Nothing but a stand-in. */
const WHOLE = new RegExp(`^(?:(?:${WORDS})(?:[:.].*)?|todo|tbd|\\?{3,}|<[\\w-]+(?: [\\w-]+)+>)$`);
/** A slot in a template. `${{ x }}` and `List<T>` are code that a brief may well speak of. */
const SLOT = new RegExp(
  `(?<!\\$)\\{\\{ ?[\\w-]+(?: [\\w-]+)* ?\\}\\}|(?<!\\w)<(?:[A-Z]+_[A-Z_]+|(?:${WORDS}|placeholder|fill in|insert|describe|your)\\b[^<>]{0,80})>|\\[(?:${WORDS})\\]`,
);
const LINE_OPENING = /^[\s>]*(?:#{1,6}\s+|(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?)?/;

/** In a line of the brief, with code spans masked. "Remove the TODO comments" has none. */
export function placeholderInProse(line: string): string | undefined {
  const text = line.replace(LINE_OPENING, "").trim();
  const isOutcomeSlot = /\[[ xX]\]\s+<[\w-]+>\s*$/.test(line) && text.startsWith("<");
  return WHOLE.test(text) || isOutcomeSlot ? text : SLOT.exec(text)?.[0];
}

/** In a field. A command may use braces and angle brackets, so only a whole stand-in counts there. */
export function placeholderInField(value: string, isCommand: boolean): string | undefined {
  if (WHOLE.test(value) || /^(\.{3}|…|<[\w-]+>|\{\{[^{}]*\}\})$/.test(value)) return value;
  return isCommand ? undefined : SLOT.exec(value)?.[0];
}
