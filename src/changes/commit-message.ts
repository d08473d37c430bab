import { runInNewContext } from "node:vm";
import { enforceLimit, LIMITS } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";

export function checkMessage(message: string, pattern: string | undefined): void {
  enforceLimit("commit_message_bytes", Buffer.byteLength(message));
  const refuse = (problem: string): Refusal =>
    new Refusal("INVALID_COMMIT_MESSAGE", problem, {
      details: { message_pattern: pattern?.slice(0, LIMITS.message_pattern_characters) },
    });
  if (message.trim() === "") throw refuse("The commit message is empty");
  if (message.includes("\0")) throw refuse("The commit message holds a NUL character");
  if (pattern === undefined) return;
  if (pattern.length > LIMITS.message_pattern_characters)
    throw refuse(`The message pattern is longer than ${LIMITS.message_pattern_characters} characters`);

  let matches: unknown;
  try {
    // Only a script's time limit can stop a pattern that backtracks without end.
    matches = runInNewContext(
      "pattern.test(message)",
      { pattern: new RegExp(pattern), message },
      { timeout: LIMITS.message_pattern_ms },
    );
  } catch (error) {
    throw refuse(
      error instanceof SyntaxError
        ? error.message
        : `The message pattern took more than ${LIMITS.message_pattern_ms} ms`,
    );
  }
  if (!matches) throw refuse(`The commit message does not match ${pattern}`);
}
