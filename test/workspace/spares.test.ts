import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/world.ts";

const setup = "mkdir -p node_modules; echo $HEDGEROW_PORT >> node_modules/runs";

test("create takes a spare, moves it to the base and sets it up again", async ({ repo }) => {
  repo.write({ ".worktreeinclude": ".env\n", ".env": "old\n" });
  repo.configure({ setup });
  expect(await repo.run("spares", "fill", "--count", "2")).toMatchObject({ created: 2 });
  expect(await repo.run("spares", "fill", "--count", "2")).toMatchObject({ created: 0 });
  const base = repo.gitCommit({ "src/b.ts": "newer\n", ".env": "new\n" });

  const sessions = await repo.sessions("ann", "bob", "cy");
  expect(sessions.filter(({ record }) => record.from_spare)).toHaveLength(2);
  for (const session of sessions) {
    expect([
      session.git("rev-parse", "HEAD"),
      session.git("status", "--porcelain", "--branch"),
      session.read(".env"),
    ]).toEqual([base, `## ${session.branch}`, "new\n"]);
    expect(session.read("node_modules/runs")).toBe(
      `${session.record.port}\n`.repeat(session.record.from_spare ? 2 : 1),
    );
    await session.commit({ [session.branch]: "x\n" });
    await session.run("land");
  }
  await repo.run("doctor");
  expect(await repo.run("spares", "clear")).toMatchObject({ removed: 0 });
});

test("a configured pool refills in the background, and clear empties it", async ({ repo }) => {
  repo.configure({ spares: 1 });
  await repo.session("ann");
  await repo.settle();
  expect((await repo.session("bob")).record.from_spare).toBe(true);
  await repo.settle();
  expect(await repo.run("spares", "clear")).toMatchObject({ removed: 1 });
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(3);
});

test("a spare that someone worked in is neither taken nor deleted", async ({ repo }) => {
  const spare = repo.at((await repo.run("spares", "fill")).spares[0]);
  spare.write({ "mine.txt": "work\n" });
  expect((await repo.session("ann")).record.from_spare).toBe(false);
  expect(await repo.run("spares", "clear")).toMatchObject({
    removed: 0,
    warnings: [expect.stringContaining(spare.dir)],
  });
  expect(spare.read("mine.txt")).toBe("work\n");
});

test("a failed setup or create leaves no spare behind", async ({ repo }) => {
  await repo.run("spares", "fill");
  repo.hook("post-checkout", "exit 1");
  await repo.refused("GIT_COMMAND_FAILED", "session", "create", "ann");
  repo.configure({ setup: "false" });
  await repo.refused("SETUP_FAILED", "spares", "fill");
  expect([
    repo.git("worktree", "list").split("\n").length,
    fs.readdirSync(repo.top.path("repo.worktrees/.hedgerow-work")),
  ]).toEqual([1, []]);
});

test("a session from a spare cannot be told from one without", async ({ repo }) => {
  const log = repo.top.path("post-checkout");
  repo.hook("post-checkout", `echo "$@" > '${log}'-$(basename "$PWD")`);
  repo.write({ ".worktreeinclude": ".env\n", ".env": "old\n", "src/.env": "dropped\n" });
  repo.configure({ setup: "set -u; mkdir -p node_modules; echo $HEDGEROW_TARGET > node_modules/target" });
  repo.gitCommit({ "old/file": "" });
  await repo.run("spares", "fill");
  for (const name of ["old/file", "src/.env"]) fs.rmSync(repo.path(name));
  repo.git("reset", "-q", "--hard", "HEAD~");
  repo.gitCommit({ "new/file": "", ".env": "new\n" });

  const [ann, bob] = [await repo.session("ann", "--claim", "old"), await repo.session("bob")];
  expect([ann.record.from_spare, bob.record.from_spare]).toEqual([true, false]);
  const looks = (session) => ({
    files: fs.readdirSync(session.dir, { recursive: true }).sort(),
    contents: [".env", "node_modules/target"].map((name) => session.read(name)),
    index: session.git("ls-files", "--stage", "-v"),
    status: session.git("status", "--porcelain", "--ignored"),
    visited: session.git("log", "--walk-reflogs", "--format=%H").replace(repo.git("rev-parse", "HEAD"), "").trim(),
    hook: fs.readFileSync(`${log}-${session.branch}`, "utf8"),
  });
  expect(looks(ann)).toEqual(looks(bob));
  await ann.verb("close");
});

test("submodules that setup checked out in a spare work in the session", async ({ repo, makeWorld }) => {
  const library = makeWorld();
  library.git("submodule", "add", "-q", makeWorld().dir, "inner");
  library.gitCommit();
  repo.git("submodule", "add", "-q", library.dir, "vendor/a lib");
  repo.configure({ setup: "git submodule update --init --recursive" });
  await repo.run("spares", "fill");
  const ann = await repo.session("ann");
  const inner = ann.at("vendor/a lib/inner");
  expect([ann.record.from_spare, ann.git("status", "--porcelain"), inner.git("rev-parse", "--show-toplevel")]).toEqual([
    true,
    "",
    inner.dir,
  ]);
});

test("a spare that is damaged, or was set up another way, is passed over and replaced", async ({ repo }) => {
  const spare = repo.at((await repo.run("spares", "fill")).spares[0]);
  fs.writeFileSync(spare.git("rev-parse", "--git-path", "index"), "junk");
  expect((await repo.session("ann")).record.from_spare).toBe(false);
  expect((await repo.run("spares", "fill")).created).toBe(1);
  repo.configure({ setup });
  expect((await repo.session("bob")).record.from_spare).toBe(false);
  expect((await repo.run("spares", "fill")).created).toBe(1);
});

test("parallel creates share a small pool", async ({ repo }) => {
  await repo.run("spares", "fill", "--count", "2");
  const made = await Promise.all(
    ["a", "b", "c", "d", "e"].map(async (name) => (await repo.cli("session", "create", name)).json),
  );
  expect(made.map((session) => session.from_spare).sort()).toEqual([false, false, false, true, true]);
  expect(new Set(made.map((session) => session.port)).size).toBe(5);
  await repo.run("doctor");
});

for (const moved of [["repo"], ["repo", "repo.worktrees"]]) {
  test(`after moving ${moved.join(" and ")}, no spare is taken or left behind`, async ({ repo }) => {
    await repo.run("spares", "fill");
    for (const name of moved) fs.renameSync(repo.top.path(name), repo.top.path(name.replace("repo", "new")));
    const there = repo.top.at("new");
    expect((await there.run("session", "create", "ann")).from_spare).toBe(false);
    expect(await there.run("spares", "clear")).toMatchObject({ removed: 1, warnings: [] });
    expect(
      fs
        .readdirSync(repo.top.dir, { recursive: true })
        .filter((name) => /hedgerow-work\/|worktrees\/hedgerow-spare/.test(name)),
    ).toEqual([]);
  });
}
