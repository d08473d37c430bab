import { isUtf8 } from "node:buffer";
import { Refusal } from "../contract/refusal.ts";

/** Splits `-z` output. A name that is not UTF-8 comes out with replacement characters. */
export function lossyRecords(output: Buffer): string[] {
  const all = output.toString().split("\0");
  if (all.at(-1) === "") all.pop();
  return all;
}

/** Splits `-z` output, refusing a name that cannot be represented. `pathOf` finds the name in a record, if it has one. */
export function records(output: Buffer, pathOf: (record: string) => string = (record) => record): string[] {
  const faulty = isUtf8(output)
    ? undefined
    : output
        .toString("latin1")
        .split("\0")
        .map(pathOf)
        .find((name) => !isUtf8(Buffer.from(name, "latin1")));
  if (faulty === undefined) return lossyRecords(output);
  const path = faulty.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  throw new Refusal("GIT_STATE_AMBIGUOUS", `The name ${path} is not UTF-8. Rename, remove or ignore that file`, {
    details: { path },
    next: [{ id: "checkpoint", why: "Look again once it is renamed", argv: ["checkpoint"] }],
  });
}

export function nulSeparated(lines: readonly string[]): string {
  return lines.map((line) => `${line}\0`).join("");
}

/** Git's order: by bytes, which for UTF-8 is by code point. */
function comparePaths(a: string, b: string): number {
  for (let index = 0; index < a.length && index < b.length; index++) {
    if (a[index] !== b[index]) return (a.codePointAt(index) ?? 0) - (b.codePointAt(index) ?? 0);
  }
  return a.length - b.length;
}

export function sortedPaths(paths: Iterable<string>): string[] {
  return [...new Set(paths)].sort(comparePaths);
}

/** The folders that hold a repository path, from the nearest up to ".". */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) folders.push(path.slice(0, end));
  return path === "." ? [] : [...folders, "."];
}
