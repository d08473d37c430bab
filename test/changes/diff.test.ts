import fs from "node:fs";
import { expect } from "vitest";
import { numbered, test } from "../support/world.ts";

test("a diff has counts for the named paths, and a patch that Git can apply", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.replace("src/a.ts", "line 5\n", "five\nsix\n");
  ann.write({ "README.md": "not asked for" });
  expect(await ann.at("src").run("diff", "--path", "a.ts")).toMatchObject({
    from_revision: ann.git("rev-parse", "HEAD"),
    to_revision: null,
    stats: [{ path: "src/a.ts", available: true, additions: 2, deletions: 1 }],
    patch: null,
    diagnostics: [],
  });
  repo.top.write({ patch: (await ann.run("diff", "--path", "src", "--patch")).patch });
  repo.git("apply", repo.top.path("patch"));
  expect([repo.read("src/a.ts"), repo.read("README.md")]).toEqual([ann.read("src/a.ts"), "hi\n"]);
});

test("between revisions, the worktree plays no part", async ({ repo }) => {
  const ann = await repo.session("ann");
  const to_revision = ann.gitCommit({ "src/b.ts": "1\n2\n" });
  const diff = () => ann.run("diff", "--path", "src", "--from", "main", "--to", "HEAD");
  const before = await diff();
  expect(before).toMatchObject({ to_revision, stats: [{ path: "src/b.ts", additions: 2 }] });
  ann.write({ "src/b.ts": "x", "src/new.ts": "x" });
  expect(await diff()).toEqual(before);
});

test("a path with no count stays, with the reason", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit({ "touched.png": "\0" });
  fs.utimesSync(ann.path("touched.png"), 1, 1);
  ann.write({ "new/a.ts": "x", "new/.env": "ignored", ".env": "ignored", "src/a.ts": "x" });
  const { stats, diagnostics } = await ann.run("diff", ".env", "absent", "new", "src/*.ts", "touched.png");
  const reasons = [
    ".env UNTRACKED_TARGET",
    "absent STAT_UNAVAILABLE",
    "new/a.ts UNTRACKED_TARGET",
    "src/*.ts STAT_UNAVAILABLE",
    "touched.png STAT_UNAVAILABLE",
  ];
  for (const list of [stats.filter(({ available }) => !available), diagnostics])
    expect(list.map(({ path, code }) => `${path} ${code}`)).toEqual(reasons);
});

test("the hash follows the content when the counts stay the same", async ({ repo }) => {
  const ann = await repo.session("ann");
  const hashWith = async (text) => {
    ann.write({ "src/b.ts": text });
    return (await ann.run("diff", "src/b.ts")).evidence_hash;
  };
  const [first, second, third] = [await hashWith("1\n"), await hashWith("2\n"), await hashWith("1\n")];
  expect([first === second, first === third]).toEqual([false, true]);
});

test("a patch is cut at its bytes, hunks or paths, and says so", async ({ repo }) => {
  const ann = await repo.session("ann");
  const many = (text) => Object.fromEntries(Array.from({ length: 65 }, (_, index) => [`many/${index}`, text]));
  ann.gitCommit({ ...many("old\n"), "long.txt": "", "hunks.txt": numbered(1400) });
  ann.write({
    ...many("new\n"),
    "long.txt": numbered(100_000),
    "hunks.txt": numbered(1400).replaceAll("5\n", "five\n"),
  });
  const cut = async (...argv) => {
    const { patch, ...rest } = await ann.run("diff", "--patch", ...argv);
    expect(rest).toMatchObject({
      truncated: true,
      diagnostics: [{ code: "PATCH_TRUNCATED" }],
      warnings: [expect.any(String)],
    });
    return patch;
  };
  expect((await cut("many")).match(/^diff /gm)).toHaveLength(64);
  expect((await cut("hunks.txt")).match(/^@@ /gm)).toHaveLength(128);
  expect((await cut("hunks.txt", "--max-hunks", "2")).match(/^@@ /gm)).toHaveLength(2);
  expect(65_536 - (await cut("long.txt")).length).toBeOneOf([...Array(12).keys()]);
  expect(await cut("long.txt", "--max-bytes", "40")).toBe("diff --git a/long.txt b/long.txt\n");
  expect((await ann.run("diff", "--patch", "hunks.txt", "--max-hunks", "140")).truncated).toBe(false);
});

test("bad paths, revisions and limits are refused", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.refused("MISSING_ARGUMENT", "diff");
  await ann.refused("CLAIM_PATH_TRAVERSAL", "diff", "../x");
  for (const flag of ["--from=nowhere", "--to=--output=x", "--from=main..ann", "--to=HEAD:src"])
    await ann.refused("INVALID_REVISION", "diff", "src", flag);
  await ann.refused("INVALID_ARGUMENT", "diff", "src", "--max-bytes", "0");
  await ann.refused("LIMIT_EXCEEDED", "diff", "src", "--max-bytes", "999999999999");
});
