import { distance } from "fastest-levenshtein";

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** "a, b, c and 7 more" */
export function some(names: readonly string[]): string {
  const shown = names.slice(0, 3).join(", ");
  return names.length > 3 ? `${shown} and ${names.length - 3} more` : shown;
}

/** The start of a text, to stand in a sentence or a table. */
export function shortLine(text: string, length = 200): string {
  const [first = ""] = text.trim().split(/[\r\n]/, 1);
  return first.length > length ? `${first.slice(0, length - 1).toWellFormed()}…` : first;
}

export function shortSha(sha: string): string {
  return sha.slice(0, 10);
}

/** The known word that `typed` is most likely a typo of. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, 64);
  const letters = (text: string): number => text.replace(/^-+/, "").length;
  const [best] = known
    .map((name) => ({ name, cost: distance(word, name) }))
    // Any two short words are close, so something of each must survive.
    .filter(({ name, cost }) => cost < Math.min(letters(word), letters(name)))
    .sort((a, b) => a.cost - b.cost || Math.abs(a.name.length - word.length) - Math.abs(b.name.length - word.length));
  if (best && best.cost <= Math.max(2, word.length / 4)) return best.name;
  return letters(word) > 1 ? known.find((name) => name.startsWith(word)) : undefined;
}

export function didYouMean(typed: string, known: readonly string[]): string {
  const guess = nearest(typed, known);
  return guess === undefined ? "" : `. Did you mean ${guess}?`;
}
