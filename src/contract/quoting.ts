/** Control and direction characters would let a name move the cursor or disguise itself. */
export function escapeText(text: string, keep = ""): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) => {
    if (keep.includes(character)) return character;
    return (
      { "\n": "\\n", "\t": "\\t", "\r": "\\r" }[character] ??
      `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
    );
  });
}

/** A word as a POSIX shell needs it typed. */
export function quoteWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return escapeText(word) === word
    ? `'${word.replaceAll("'", "'\\''")}'`
    : `$'${escapeText(word.replace(/['\\]/g, "\\$&"))}'`;
}
