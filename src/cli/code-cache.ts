// V8's compiled code from an earlier run saves a quarter of a command's time.
// Node's own compile cache needs Node 22, and holds only what is compiled before a command runs.

import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import type { Compile } from "../host/program.ts";

/** Enough for a few projects that each pin their own Hedgerow or Node. */
const BUILDS_KEPT = 4;
const REFRESH_MS = 60_000;

/** By chunk. */
type Code = Map<string, Buffer>;

export function cachingCompiler(build: string, command: string): Compile {
  const file = cacheFile(build, command);
  const saved = file ? quietly(() => load(file)) : undefined;
  const code: Code = saved?.code ?? new Map();
  const scripts = new Map<string, vm.Script>();
  // A cache holds only what its first run compiled. Saving it again now and then adds what later runs needed.
  let isDue = Date.now() - (saved?.writtenMs ?? 0) > REFRESH_MS;

  process.once("exit", (status) => {
    if (!file || !isDue || status !== 0) return;
    quietly(() => {
      for (const [chunk, script] of scripts) code.set(chunk, script.createCachedData());
      save(file, code);
    });
  });
  return (chunk, source, options) => {
    const script = new vm.Script(source, { ...options, cachedData: code.get(chunk) });
    isDue ||= script.cachedDataRejected !== false;
    scripts.set(chunk, script);
    return script;
  };
}

/** One file per command, in a folder for this build and this Node. */
function cacheFile(build: string, command: string): string | undefined {
  const { XDG_CACHE_HOME, HOME, LOCALAPPDATA, NODE_DISABLE_COMPILE_CACHE } = process.env;
  const home = XDG_CACHE_HOME || (HOME ? path.join(HOME, ".cache") : LOCALAPPDATA);
  if (!home || !path.isAbsolute(home) || NODE_DISABLE_COMPILE_CACHE) return undefined;
  const folder = `${build}-${process.version}-${process.arch}-${process.getuid?.() ?? 0}`;
  return path.join(home, "hedgerow", folder, command);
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
function load(file: string): { code: Code; writtenMs: number } | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // It is code, so another user's is not to be run.
  if (stats?.uid !== (process.getuid?.() ?? 0)) return undefined;
  const copies = fs.readFileSync(file);
  const data = copies.subarray(0, copies.length >> 1);
  if (!data.equals(copies.subarray(data.length))) return undefined;

  let end = data.indexOf("\n") + 1;
  const code: Code = new Map();
  for (const [chunk, length] of JSON.parse(data.toString("latin1", 0, end)) as [string, number][]) {
    code.set(chunk, data.subarray(end, end + length));
    end += length;
  }
  return { code, writtenMs: stats.mtimeMs };
}

function save(file: string, code: Code): void {
  const [folder, draft] = [path.dirname(file), `${file}.${process.pid}`];
  if (fs.mkdirSync(folder, { recursive: true, mode: 0o700 })) dropOldBuilds(path.dirname(folder));
  const lengths = JSON.stringify([...code].map(([chunk, { length }]) => [chunk, length]));
  const copy = [Buffer.from(`${lengths}\n`), ...code.values()];
  try {
    fs.writeFileSync(draft, Buffer.concat([...copy, ...copy]));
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
