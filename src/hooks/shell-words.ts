/** Deeper than this, `$(…)` is read as plain text, which bounds the recursion. */
const DEEPEST = 32;

const PLAIN = /[^\s'"\\;&|()`<>$]+/y;
const QUOTED_PLAIN = /[^"\\`$]+/y;
const COMMENT = /[^\n]+/y;
const REDIRECTION = /<<<|<<-?|[<>][>&|]?/y;

/**
 * The simple commands of a shell script, as unquoted words, without redirections, comments or here-documents.
 * It reads any text, in one pass. It is enough to find a habit, and no defence against intent.
 */
export function commandsOf(script: string): string[][] {
  const commands: string[][] = [];
  let at = 0;

  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(script)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  const takeUntil = (end: string): string => {
    const found = script.indexOf(end, at);
    const text = script.slice(at, found < 0 ? undefined : found);
    at += text.length + 1;
    return text;
  };

  /** One piece of a word: an escape, a substitution or a run of text. */
  function piece(plain: RegExp, depth: number): string {
    const run = take(plain);
    if (run) return run;
    const char = script.charAt(at++);
    if (char === "\\") return script.charAt(at++).replace("\n", "");
    if (depth >= DEEPEST) return char;
    if (char === "`") list("`", depth + 1);
    else if (char === "$" && script[at] === "(") {
      at++;
      list(")", depth + 1);
    }
    return char;
  }

  function word(closer: string, depth: number): string {
    let text = "";
    while (at < script.length && script[at] !== closer && !/[\s;&|()<>]/.test(script.charAt(at))) {
      const quote = script[at] === "'" || script[at] === '"' ? script[at++] : undefined;
      if (quote === "'") text += takeUntil("'");
      else if (quote) {
        while (at < script.length && script[at] !== quote) text += piece(QUOTED_PLAIN, depth);
        at++;
      } else text += piece(PLAIN, depth);
    }
    return text;
  }

  function list(closer: string, depth: number): void {
    let words: string[] = [];
    let redirection: string | undefined;
    const documentEnds: string[] = [];
    const endCommand = (): void => {
      if (words.length === 0) return;
      commands.push(words);
      words = [];
    };
    while (at < script.length && script[at] !== closer) {
      const char = script.charAt(at);
      if (char === "#") take(COMMENT);
      else if (char === "<" || char === ">") redirection = take(REDIRECTION);
      else if (char === "\\" && script[at + 1] === "\n") at += 2;
      else if (/[\s;&|()]/.test(char)) {
        at++;
        if (/[\n;&|()]/.test(char)) endCommand();
        if (char === "\n")
          for (const end of documentEnds.splice(0)) while (at < script.length && takeUntil("\n").trim() !== end);
      } else {
        const text = word(closer, depth);
        const isDescriptor = /^\d$/.test(text) && (script[at] === ">" || script[at] === "<");
        if (redirection === "<<" || redirection === "<<-") documentEnds.push(text);
        else if (!redirection && !isDescriptor) words.push(text);
        redirection = undefined;
      }
    }
    at++;
    endCommand();
  }

  list("", 0);
  return commands;
}
