export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** Each line keeps its own ending. */
export function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}

/** Adds a paragraph in the text's own style, so that `withoutParagraph` gives back the same bytes. */
export function withParagraph(text: string, lines: readonly string[]): string {
  const eol = lineEndOf(text);
  const paragraph = lines.join(eol);
  if (text === "") return paragraph + eol;
  return text.endsWith("\n") ? text + eol + paragraph + eol : text + eol + eol + paragraph;
}

/** Takes out the lines from `first` to `last`, and the blank one that sets them off. */
export function withoutParagraph(lines: readonly string[], first: number, last: number): string {
  const head = lines.slice(0, /^\r?\n$/.test(lines[first - 1] ?? "") ? first - 1 : first).join("");
  const tail = lines.slice(last + 1).join("");
  if (head === "") return first === 0 ? tail.replace(/^\r?\n/, "") : tail;
  return lines[last]?.endsWith("\n") ? head + tail : head.replace(/\r?\n$/, "");
}
