import path from "node:path";
import { writeFiles } from "../scratch.ts";
import type { Bench } from "./measure.ts";

export interface Created {
  worktree: string;
}

export function sourceFile(index: number): string {
  return `packages/p${index >> 9}/src/d${index >> 5}/file${index}.ts`;
}

/** A packed repository of distinct 1 KB files, 32 to a folder. Returns its main checkout. */
export function makeRepository(bench: Bench, files: number): string {
  const main = path.join(bench.dir, "project");
  for (let index = 0; index < files; index++)
    writeFiles(main, { [sourceFile(index)]: `export const value${index} = "${index}";\n`.repeat(32) });
  bench.git(main, "init", "--quiet");
  bench.git(main, "add", "--all");
  bench.git(main, "commit", "--quiet", "-m", "Start");
  bench.git(main, "gc", "--quiet");
  return main;
}
