import type { Markdown } from "../../markdown/document.ts";
import { contentLines } from "../../markdown/lines.ts";

export interface Outcome {
  /** The rest of the bullet's first line, without its checkbox. */
  text: string;
  state: "open" | "closed" | "cut";
  line: number;
}

const BULLET = /^[\s>]*(?:[-*+]|\d{1,9}[.)])\s+(?:\[(?<mark>[\sxX]?)\](?![([:]))?(?<rest>.*)/s;

/** Every checkbox and struck bullet in the file, under whatever heading. */
export function outcomesOf(task: Markdown): Outcome[] {
  const lines = contentLines(task);
  return lines.flatMap(({ text: source, number: line }, at): Outcome[] => {
    const { mark, rest = "" } = BULLET.exec(source)?.groups ?? {};
    const text = rest.trim();
    if (/^~~[^~]/.test(text) && strikeEnds(text.slice(2), at)) return [{ text, state: "cut", line }];
    return mark === undefined ? [] : [{ text, state: /x/i.test(mark) ? "closed" : "open", line }];
  });

  /** Struck text may be wrapped onto the bullet's next lines. */
  function strikeEnds(firstLine: string, at: number): boolean {
    for (let text = firstLine; !text.includes("~~"); ) {
      text = lines[++at]?.text ?? "";
      if (text.trim() === "" || BULLET.test(text)) return false;
    }
    return true;
  }
}
