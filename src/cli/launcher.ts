#!/usr/bin/env node
// Runs the bundled program with V8's compiled code from an earlier run, which saves a quarter of a command's time.
// Node's own compile cache needs Node 22, and holds only what is compiled before a command runs.

import fs from "node:fs";
import path from "node:path";
import { Script } from "node:vm";

/** Filled in by the build: the catalog's names, longest first. */
declare const COMMAND_NAMES: string[];

/** Enough for a few projects that each pin their own Hedgerow or Node. */
const BUILDS_KEPT = 4;
const REFRESH_MS = 60_000;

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

/** V8 checks only a cache's header, and crashes on a damaged body. Comparing two copies is quicker than any checksum. */
function load(file: string): Buffer | undefined {
  // It is code, so another user's is not to be run.
  if (fs.statSync(file, { throwIfNoEntry: false })?.uid !== (process.getuid?.() ?? 0)) return undefined;
  const copies = fs.readFileSync(file);
  const data = copies.subarray(0, copies.length >> 1);
  return data.equals(copies.subarray(data.length)) ? data : undefined;
}

/** A cache holds only what its first run compiled. Saving it again now and then adds what later runs needed. */
function isDue(file: string): boolean {
  return Date.now() - (quietly(() => fs.statSync(file).mtimeMs) ?? 0) > REFRESH_MS;
}

function save(file: string): void {
  const [folder, draft] = [path.dirname(file), `${file}.${process.pid}`];
  if (fs.mkdirSync(folder, { recursive: true, mode: 0o700 })) dropOldBuilds(path.dirname(folder));
  try {
    const data = script.createCachedData();
    fs.writeFileSync(draft, Buffer.concat([data, data]));
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function dropOldBuilds(root: string): void {
  const newestFirst = fs
    .readdirSync(root)
    .filter((name) => /^[0-9a-f]{16}-v\d/.test(name))
    .map((name) => ({ folder: path.join(root, name), written: fs.statSync(path.join(root, name)).mtimeMs }))
    .sort((a, b) => b.written - a.written);
  for (const { folder } of newestFirst.slice(BUILDS_KEPT)) fs.rmSync(folder, { recursive: true, force: true });
}

const file = cacheFile();
const cachedData = file ? quietly(() => load(file)) : undefined;
const script = new Script(source, { filename: program, cachedData });
if (file && (!cachedData || script.cachedDataRejected || isDue(file)))
  process.once("exit", (status) => status === 0 && quietly(() => save(file)));
script.runInThisContext()({}, require, module, program, __dirname);
