import fs from "node:fs";
import path from "node:path";
import { gitText } from "../git/run.ts";
import { runChild } from "../host/child.ts";
import { realPath } from "../host/files.ts";
import { findProgram } from "../host/programs.ts";
import type { Repo } from "../ownership/repo.ts";
import { remembered, stampOf } from "./memo.ts";

/** All that one program needs in order to run. */
export interface Closure {
  /** Files and folders to mount. */
  paths: string[];
  /** The programs that its `#!` line names. */
  interpreters: string[];
}

function firstLine(file: string): string {
  const descriptor = fs.openSync(file, "r");
  try {
    const buffer = Buffer.alloc(256);
    return buffer.toString("latin1", 0, fs.readSync(descriptor, buffer)).split("\n")[0] ?? "";
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The npm package that a file is in, or its whole scope, since a package's native part is often the one beside it. */
function packageOf(file: string): string | undefined {
  return file.match(/^.*?\/node_modules\/(\.pnpm|@[^/]+|[^/]+)/)?.[0];
}

async function librariesOf(repo: Repo, program: string): Promise<string[]> {
  const { tail } = await runChild(findProgram(repo, "ldd") ?? "/usr/bin/ldd", [program], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin", LC_ALL: "C" },
    signal: repo.signal,
  });
  return [...tail.matchAll(/(\/.+?) \(0x[0-9a-f]+\)$/gm)].map(([, library = ""]) => path.normalize(library));
}

/** Git's helper programs and templates, and the parts of Node that Debian keeps apart. */
async function dataOf(repo: Repo, program: string, libraries: readonly string[]): Promise<string[]> {
  if (libraries.some((library) => library.includes("/libnode."))) return ["/usr/share/nodejs"];
  if (path.basename(program) !== "git") return [];
  return [await gitText({ ...repo, cwd: "/" }, ["--exec-path"]), path.resolve(program, "../../share/git-core")];
}

/** `file` must not be one that a sandbox can write: finding a program's libraries runs its loader. */
export function closureOf(repo: Repo, file: string): Promise<Closure> {
  const program = realPath(file);
  return remembered(repo, program, stampOf([program, "/etc/ld.so.cache"]), async () => {
    const [interpreter, ...words] =
      firstLine(program)
        .match(/^#!\s*(.*)/)?.[1]
        ?.trim()
        .split(/\s+/) ?? [];
    const own = packageOf(program) ?? program;
    if (interpreter === undefined) {
      const libraries = await librariesOf(repo, program);
      return { paths: [own, ...libraries, ...(await dataOf(repo, program, libraries))], interpreters: [] };
    }
    const named = path.basename(interpreter) === "env" ? words.filter((word) => !/^-|=/.test(word)).slice(0, 1) : [];
    return { paths: [own], interpreters: [interpreter, ...named] };
  });
}
