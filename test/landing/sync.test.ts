import fs from "node:fs";
import { expect } from "vitest";
import { edited } from "../support/landing.ts";
import { test } from "../support/world.ts";

const stateOf = (folder) => [
  folder.git("rev-parse", "HEAD"),
  folder.git("status", "--porcelain=v2"),
  folder.git("diff"),
];

test("a write claim lists the paths that the target changed, until a sync", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.gitCommit({ "src/b.ts": "newer\n", "src/new.ts": "x\n", "README.md": "newer\n" });
  expect((await ann.claim("README.md", "read")).stale_paths).toEqual([]);
  expect((await ann.claim("src")).stale_paths).toEqual(["src/b.ts", "src/new.ts"]);
  expect(await ann.claim("src")).toMatchObject({ idempotent: true, stale_paths: ["src/b.ts", "src/new.ts"] });

  expect(await ann.run("session", "claim", "src", "--sync")).toMatchObject({
    stale_paths: [],
    sync: { method: "fast-forward" },
  });
  expect(ann.read("src/b.ts")).toBe("newer\n");
  expect(await ann.run("session", "sync")).toMatchObject({ method: "up-to-date", idempotent: true });
});

for (const flags of [[], ["--rebase"]]) {
  test(`sync ${flags} carries committed, staged, unstaged and untracked work through a change to the same file`, async ({
    repo,
  }) => {
    const ann = await repo.session("ann");
    await ann.commit({ "src/a.ts": edited(1) }, "mine\n\nwith a body");
    ann.write({ "src/a.ts": edited(1, 8), "src/b.ts": "staged\n" });
    ann.git("add", "-A");
    ann.write({ "src/a.ts": edited(1, 8, 15), "notes.txt": "x\n", ".env": "A=1\n" });
    const target = repo.gitCommit({ "src/a.ts": edited(25), "README.md": "newer\n" });

    const result = await ann.run("session", "sync", ...flags);
    expect(result).toMatchObject({
      method: flags.length ? "rebase" : "merge",
      carried_paths: ["src/a.ts"],
      updated_paths: ["README.md", "src/a.ts"],
    });
    expect([ann.git("show", "HEAD:src/a.ts"), ann.git("show", ":src/a.ts"), ann.read("src/a.ts")]).toEqual([
      edited(1, 25).trimEnd(),
      edited(1, 8, 25).trimEnd(),
      edited(1, 8, 15, 25),
    ]);
    expect(ann.git("status", "--porcelain")).toBe("MM src/a.ts\nM  src/b.ts\n?? notes.txt");
    if (flags.length) expect(ann.git("log", "-1", "--format=%P %B")).toBe(`${target} mine\n\nwith a body`);
    expect([
      ann.git("stash", "list"),
      ann.git("for-each-ref", "refs/hedgerow"),
      (await ann.run("session", "show")).base_revision,
    ]).toEqual(["", "", target]);
  });
}

test("an uncommitted edit follows a file that the target renamed", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "src/a.ts": edited(3) });
  repo.git("mv", "src/a.ts", "src/moved.ts");
  repo.gitCommit();
  await ann.run("session", "sync");
  expect([ann.git("status", "--porcelain"), ann.read("src/moved.ts")]).toEqual([" M src/moved.ts", edited(3)]);
});

const conflicts = {
  committed: (ann) => ann.gitCommit({ "src/b.ts": "ann\n" }),
  unstaged: (ann) => ann.write({ "src/b.ts": "ann\n" }),
  staged: (ann) => [ann.write({ "src/b.ts": "ann\n" }), ann.git("add", "-A")],
};
for (const [kind, make] of Object.entries(conflicts)) {
  test(`a conflict with ${kind} work changes nothing, and --resolve leaves markers`, async ({ repo }) => {
    const ann = await repo.session("ann");
    make(ann);
    repo.gitCommit({ "src/b.ts": "owner\n", "README.md": "newer\n" });
    const before = stateOf(ann);
    for (const flags of [[], ["--rebase"]])
      expect((await ann.refused("SYNC_CONFLICT", "session", "sync", ...flags)).details.paths).toEqual(["src/b.ts"]);
    expect(stateOf(ann)).toEqual(before);

    expect((await ann.refused("SYNC_CONFLICT", "session", "sync", "--resolve")).details.resolving).toBe(true);
    expect(ann.read("src/b.ts")).toMatch(/^<{7} ann\nann\n={7}\nowner\n>{7} main\n$/);
    await (await repo.session("bob")).claim("README.md");
    expect((await ann.commit({ "src/b.ts": "both\n" })).resources).toEqual(["src/b.ts"]);
    expect((await ann.run("session", "sync")).method).toBe("up-to-date");
  });
}

test("an open merge can be aborted with plain Git", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit({ "src/b.ts": "ann\n" });
  repo.gitCommit({ "src/b.ts": "owner\n", "new.txt": "x\n" });
  const before = stateOf(ann);
  await ann.refused("SYNC_CONFLICT", "session", "sync", "--resolve");
  expect(ann.git("status", "--porcelain")).toBe("A  new.txt\nUU src/b.ts");
  await ann.refused("OPERATION_IN_PROGRESS", "session", "sync");
  ann.git("merge", "--abort");
  expect(stateOf(ann)).toEqual(before);
});

test("--rebase --resolve stops in a real rebase", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit({ "src/b.ts": "ann\n" });
  repo.gitCommit({ "src/b.ts": "owner\n" });
  await ann.refused("SYNC_CONFLICT", "session", "sync", "--rebase", "--resolve");
  ann.write({ "src/b.ts": "both\n" });
  ann.git("add", "-A");
  ann.git("-c", "core.editor=true", "rebase", "--continue");
  expect(ann.git("rev-parse", "HEAD~")).toBe(repo.git("rev-parse", "main"));
});

test("a rebase does not drop what was changed by hand in a merge commit", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit({ "ann.txt": "x\n" });
  repo.gitCommit({ "one.txt": "x\n" });
  ann.git("merge", "--no-commit", "main");
  ann.gitCommit({ "by-hand.txt": "x\n" });
  repo.gitCommit({ "two.txt": "x\n" });
  expect((await ann.refused("SYNC_CONFLICT", "session", "sync", "--rebase")).details.paths).toEqual(["by-hand.txt"]);
});

test("an ignored or untracked file is never overwritten", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ ".env": "mine\n", "new.txt": "mine\n" });
  repo.write({ ".env": "theirs\n", "new.txt": "theirs\n" });
  repo.git("add", "-f", ".env");
  repo.gitCommit();
  expect((await ann.refused("SYNC_CONFLICT", "session", "sync", "--resolve")).details.paths).toEqual([".env"]);
  fs.renameSync(ann.path(".env"), ann.path("saved"));
  expect((await ann.refused("SYNC_CONFLICT", "session", "sync")).details.paths).toEqual(["new.txt"]);
  expect(ann.read("new.txt")).toBe("mine\n");
});

test("a shared file is merged by its rule, uncommitted or not", async ({ repo }) => {
  repo.write({ "CHANGELOG.md": "start\n" });
  repo.configure({ shared: { "CHANGELOG.md": { merge: "union" } } });
  const ann = await repo.session("ann");
  ann.write({ "CHANGELOG.md": "start\nann\n" });
  repo.gitCommit({ "CHANGELOG.md": "start\nowner\n" });
  await ann.run("session", "sync");
  expect(ann.read("CHANGELOG.md")).toBe("start\nann\nowner\n");
});
