import { type NextAction, Refusal } from "../../contract/refusal.ts";
import { type Block, line, toned } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import type { Finding } from "../../records/finding.ts";

/** `file:line`, which editors and terminals open. */
export function findingLine({ file, line: number, message }: Omit<Finding, "kind">, tag: string): Block {
  return line(toned("strong", `${file}${number === null ? "" : `:${number}`}:`), message, toned("dim", `[${tag}]`));
}

export function requireNoFindings<Result extends { findings: Finding[] }>(result: Result, next: NextAction[]): Result {
  if (result.findings.length === 0) return result;
  const files = new Set(result.findings.map(({ file }) => file)).size;
  throw new Refusal("CHECKS_FAILED", `${count(result.findings.length, "finding")} in ${count(files, "file")}`, {
    details: result,
    next,
  });
}
