import { stripVTControlCharacters } from "node:util";
import type { Check } from "../attempt.ts";

const OUTPUT_LINES = 40;
const OUTPUT_CHARACTERS = 4000;

/** A finding, with the end of what the failing command printed. */
export function withOutput(finding: string, output: unknown): string {
  if (typeof output !== "string" || output === "") return finding;
  const tail = stripVTControlCharacters(output).split("\n").slice(-OUTPUT_LINES).join("\n").slice(-OUTPUT_CHARACTERS);
  return `${finding}\n\n${tail.replace(/^/gm, "    ")}`;
}

export function blocksAcceptance({ status }: Check): boolean {
  return status === "fail" || status === "unknown";
}

export function findingsOf(checks: readonly Check[]): string[] {
  return checks
    .filter(blocksAcceptance)
    .map(({ id, summary, evidence }) => withOutput(`${id}: ${summary}`, evidence.output));
}
