#!/usr/bin/env node
// Runs the bundled program with V8's compiled code from an earlier run, which saves a quarter of a command's time.
// Node's own compile cache needs Node 22, and holds only what is compiled before a command runs.

import fs from "node:fs";
import path from "node:path";
import { Script } from "node:vm";

/** Filled in by the build: the catalog's names, longest first. */
declare const COMMAND_NAMES: string[];

const program = path.join(__dirname, "program.cjs");
const source = fs.readFileSync(program, "latin1");

/** One file per command, in a folder for this build and this Node. A wrong guess at the command only costs time. */
function cacheFile(): string | undefined {
  const { XDG_CACHE_HOME, HOME, LOCALAPPDATA, NODE_DISABLE_COMPILE_CACHE } = process.env;
  const home = XDG_CACHE_HOME || (HOME ? path.join(HOME, ".cache") : LOCALAPPDATA);
  const typed = ` ${process.argv.slice(2, 8).join(" ")} `;
  const name = / (-h|--help|help) /.test(typed)
    ? undefined
    : COMMAND_NAMES.find((known) => typed.includes(` ${known} `));
  if (!name || !home || !path.isAbsolute(home) || NODE_DISABLE_COMPILE_CACHE) return undefined;
  const build = source.slice(source.lastIndexOf(" ") + 1).trim();
  return path.join(
    home,
    "hedgerow",
    `${build}-${process.version}-${process.arch}-${process.getuid?.() ?? 0}`,
    name.replace(" ", "-"),
  );
}

/** The cache is never needed, so no trouble with it is reported. */
function quietly<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

function save(file: string): void {
  const draft = `${file}.${process.pid}`;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(draft, script.createCachedData(), { flush: true });
  fs.renameSync(draft, file);
}

const file = cacheFile();
const cachedData = file ? quietly(() => fs.readFileSync(file)) : undefined;
const script = new Script(source, { filename: program, cachedData });
if (file && (!cachedData || script.cachedDataRejected))
  process.once("exit", (status) => status === 0 && quietly(() => save(file)));
script.runInThisContext()({}, require, module, program, __dirname);
