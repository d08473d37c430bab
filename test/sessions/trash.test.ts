import fs from "node:fs";
import { expect } from "vitest";
import { occupy, snapshot } from "../support/session-states.ts";
import { test, until } from "../support/world.ts";

const entries = async (repo) => (await repo.run("trash", "list")).entries;
const keptFolder = async (repo) => repo.at((await entries(repo))[0].path);

test("the trash keeps only what cannot be had again, privately and outside Git", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ ".env": "secret", "src/b.ts": "edited\n", "node_modules/x/index.js": "x" });
  const secret = ann.git("hash-object", ".env");
  await ann.verb("discard");
  expect(await entries(repo)).toMatchObject([{ session_id: ann.id, kept: [".env"], slimmed: true }]);
  const kept = await keptFolder(repo);
  expect(fs.readdirSync(kept.dir, { recursive: true }).sort()).toEqual([".env", ".git", "src", "src/b.ts"]);
  expect(fs.statSync(kept.path("../..")).mode & 0o777).toBe(0o700);
  expect(() => repo.git("cat-file", "-e", secret)).toThrow();
});

test("a folder is disposable only when it is declared, ignored and holds no repository", async ({ repo }) => {
  repo.gitCommit({ ".gitignore": "node_modules/\nout/\nclones/\n" });
  repo.configure({ disposable: ["out", "clones", "unignored"] });
  const ann = await repo.session("ann");
  ann.write({ "out/a": "a", "node_modules/a": "a", "unignored/a": "a", "hedgerow.json": '{"disposable":["*"]}' });
  ann.git("init", "-q", "clones/tool");
  await ann.verb("discard");
  await repo.settle();
  const kept = await keptFolder(repo);
  expect(["out", "node_modules/a", "unignored/a", "clones/tool"].filter((name) => !kept.exists(name))).toEqual(["out"]);
});

test("slimming and purging follow no link", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.top.write({ "outside/b.ts": "b\n" });
  fs.rmSync(ann.path("src"), { recursive: true });
  for (const name of ["src", "node_modules"]) fs.symlinkSync(repo.top.path("outside"), ann.path(name));
  await ann.verb("discard");
  await repo.run("trash", "purge", "ann");
  expect(repo.top.read("outside/b.ts")).toBe("b\n");
});

test("a large worktree is slimmed in the background", async ({ repo }) => {
  repo.gitCommit(Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`many/${n}`, `${n}\n`.repeat(n * 20)])));
  const ann = await repo.session("ann");
  const before = snapshot(ann);
  await repo.cli("session", "close", "ann");
  await until(async () => (await entries(repo))[0].slimmed);
  expect((await keptFolder(repo)).exists("many")).toBe(false);
  await ann.verb("restore");
  expect(snapshot(ann)).toEqual(before);
});

const manyFiles = (bytes) =>
  Object.fromEntries(Array.from({ length: 70 }, (_, n) => [`many/${n}`, String(n).padEnd(bytes)]));

/** Closes a new session, and returns how many entries are left unslimmed once the background work is done. */
async function closeOne(repo, branch, files = {}) {
  const session = await repo.session(branch);
  session.write(files);
  await session.verb("close");
  await repo.settle();
  return (await entries(repo)).filter(({ slimmed }) => !slimmed).length;
}

test("modest worktrees are slimmed eight at a time, but the first and one with a disposable folder at once", async ({
  repo,
}) => {
  repo.gitCommit(manyFiles(10));
  const waiting = [];
  for (let n = 0; n < 10; n++) waiting.push(await closeOne(repo, `s${n}`, n === 3 ? { "node_modules/x": "x" } : {}));
  expect(waiting).toEqual([0, 1, 2, 2, 3, 4, 5, 6, 7, 0]);
});

test("worktrees of few but large files wait only until they add up to 16 MiB", async ({ repo }) => {
  repo.gitCommit(manyFiles(130_000));
  expect([await closeOne(repo, "ann"), await closeOne(repo, "bob"), await closeOne(repo, "cy")]).toEqual([0, 1, 0]);
});

test("slimming waits for a process that followed its folder into the trash", async ({ repo }) => {
  const ann = await repo.session("ann");
  const { pid, stop } = occupy(ann);
  expect((await ann.verb("discard")).warnings).toEqual([expect.stringContaining(String(pid))]);
  expect((await keptFolder(repo)).exists("src/a.ts")).toBe(true);
  await stop();
  await repo.run("gc", "--apply");
  expect((await keptFolder(repo)).exists("src/a.ts")).toBe(false);
});

test("purge deletes files and pins for good, and keeps the record", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit({ "ann.txt": "a" });
  ann.write({ "cache/module": "read-only" });
  fs.chmodSync(ann.path("cache"), 0o555);
  await repo.refused("NOT_IN_TRASH", "trash", "purge", "ann");
  await ann.verb("discard");
  const kept = await keptFolder(repo);
  await repo.refused("MISSING_ARGUMENT", "trash", "purge");
  expect((await repo.run("trash", "purge", "ann")).purged).toHaveLength(1);
  expect([kept.exists(".."), repo.git("for-each-ref", "refs/hedgerow")]).toEqual([false, ""]);
  expect((await repo.run("trash", "purge", "ann")).idempotent).toBe(true);
  await repo.refused("NOT_IN_TRASH", "session", "restore", "ann");
  expect((await ann.verb("show")).terminal_operation).toBe("discard");
});

test("an ended session's refusal offers a restore only until it is purged", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.verb("close");
  const offered = async (name) =>
    (await repo.refused("SESSION_NOT_ACTIVE", "session", "claim", "a.ts", "--session", name)).details.safe_actions;
  expect(await offered("ann")).toEqual(["restore-session"]);
  await repo.run("trash", "purge", "ann");
  expect([await offered("ann"), await offered(ann.id)]).toEqual([["create-session"], ["create-session"]]);
});

test("--older-than purges only old entries", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.verb("close");
  repo.clockSkewMs = 10 * 86_400_000;
  await bob.verb("close");
  expect((await repo.run("trash", "purge", "--older-than", "7")).purged).toMatchObject([{ branch: "ann" }]);
  expect(await entries(repo)).toMatchObject([{ branch: "bob" }]);
});
