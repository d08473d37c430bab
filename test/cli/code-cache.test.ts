import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { shell } from "../support/project.ts";
import { CLI, test } from "../support/world.ts";

const cacheOf = (repo) => repo.top.at("home/.cache/hedgerow");
const builds = (repo) => fs.readdirSync(cacheOf(repo).dir);

async function status(repo, env) {
  expect(await repo.start(["status", "--json"], { env })).toMatchObject({ status: 0, stderr: "", json: { ok: true } });
}

async function warm(repo) {
  await status(repo);
  return cacheOf(repo).path(builds(repo)[0], "status");
}

test("a command's first run writes its cache, and the next only reads it", async ({ repo }) => {
  const file = await warm(repo);
  const { ino } = fs.statSync(file);
  await status(repo);
  expect([fs.statSync(file).ino, fs.readdirSync(path.dirname(file))]).toEqual([ino, ["status"]]);
});

test("a run that needs more of the program adds it to the cache", async ({ repo }) => {
  const file = await warm(repo);
  const isCached = () => fs.readFileSync(file, "latin1").split("\n", 1)[0].includes('"./render"');
  expect(isCached()).toBe(false);
  await repo.start(["status"]);
  await status(repo);
  expect(isCached()).toBe(true);
});

test.for([
  ["emptied", () => Buffer.alloc(0)],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length >> 2)],
  ["zeroed", (bytes) => Buffer.alloc(bytes.length)],
  ["damaged behind a sound header", (bytes) => Buffer.from(bytes).fill(0xff, 1000, 20_000)],
])("a cache that was %s is replaced", async ([, damage], { repo }) => {
  const file = await warm(repo);
  const damaged = damage(fs.readFileSync(file));
  fs.writeFileSync(file, damaged);
  await status(repo);
  expect(fs.readFileSync(file).equals(damaged)).toBe(false);
});

test("a new build never runs an old one's code, and old caches are dropped", ({ repo }) => {
  const installed = repo.top.at("installed");
  fs.cpSync(path.dirname(CLI), installed.dir, { recursive: true });
  fs.symlinkSync(path.resolve(CLI, "../../node_modules"), installed.path("node_modules"));
  cacheOf(repo).write({ "other/file": "not the launcher's" });
  const program = installed.read("program.cjs");
  const hash = program.match(/"build":"(\w+)"/)[1];
  for (const build of "012345") {
    // Of the same length, which is all that V8 itself compares.
    const changed = program.replace("hedgerow.v1", `hedgerow.v${build}`).replaceAll(hash, build.repeat(16));
    installed.write({ "program.cjs": changed });
    const output = shell(installed, `'${process.execPath}' hedgerow.cjs capabilities --json`);
    expect(JSON.parse(output).contract_id).toBe(`hedgerow.v${build}`);
  }
  expect(builds(repo).map((name) => name.slice(0, 5))).toEqual(["22222", "33333", "44444", "55555", "other"]);
});

test("a cache that cannot be written, has no place or is turned off changes nothing else", async ({ repo }) => {
  await status(repo, { XDG_CACHE_HOME: repo.path("README.md") });
  await status(repo, { XDG_CACHE_HOME: "relative" });
  await status(repo, { HOME: undefined });
  await status(repo, { NODE_DISABLE_COMPILE_CACHE: "1" });
  expect([cacheOf(repo).exists(), repo.git("status", "--porcelain")]).toEqual([false, ""]);
});
