import { isUtf8 } from "node:buffer";
import { Refusal } from "../contract/refusal.ts";

/** Splits `-z` output. A name that is not UTF-8 comes out with replacement characters. */
export function lossyRecords(output: Buffer): string[] {
  const all = output.toString().split("\0");
  if (all.at(-1) === "") all.pop();
  return all;
}

/** Splits `-z` output, refusing a name that cannot be represented. `pathOf` finds the name in a record. */
export function records(output: Buffer, pathOf: (record: string) => string = (record) => record): string[] {
  if (isUtf8(output)) return lossyRecords(output);
  const faulty =
    output
      .toString("latin1")
      .split("\0")
      .find((record) => !isUtf8(Buffer.from(record, "latin1"))) ?? "";
  const path = pathOf(faulty).replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  throw new Refusal("GIT_STATE_AMBIGUOUS", `The name ${path} is not UTF-8. Rename, remove or ignore that file`, {
    details: { path },
    next: [{ id: "checkpoint", why: "Look again once it is renamed", argv: ["checkpoint"] }],
  });
}

export function nulSeparated(lines: readonly string[]): string {
  return lines.map((line) => `${line}\0`).join("");
}

/** Git's order: by bytes, which for UTF-8 is by code point. */
export function comparePaths(a: string, b: string): number {
  for (let index = 0; index < a.length && index < b.length; index++) {
    if (a[index] !== b[index]) return (a.codePointAt(index) ?? 0) - (b.codePointAt(index) ?? 0);
  }
  return a.length - b.length;
}

export function sortedPaths(paths: Iterable<string>): string[] {
  return [...new Set(paths)].sort(comparePaths);
}
