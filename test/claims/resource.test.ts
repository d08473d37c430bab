import fs from "node:fs";
import { expect } from "vitest";
import { brief, heldBy } from "../support/claim-sets.ts";
import { test } from "../support/world.ts";

/** What a typed resource is stored as. */
async function stored(folder, typed) {
  const { claims } = await folder.run("session", "update", `--resource=${typed}`, "--mode", "read", "--force");
  await folder.run("session", "release", `--resource=${typed}`, "--force").then(({ total }) => expect(total).toBe(0));
  return `${claims[0].resource} ${claims[0].kind}`;
}

test("a resource is read as Git reads it, and released by the same spelling", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ Makefile: "", "v1.2/notes": "" });
  fs.symlinkSync(ann.dir, repo.top.path("alias"));
  for (const [typed, expected] of [
    ["a.ts", "src/a.ts file"],
    ["./a.ts", "src/a.ts file"],
    ["..//src/./a.ts", "src/a.ts file"],
    [ann.path("src/a.ts"), "src/a.ts file"],
    [repo.top.path("alias/src/a.ts"), "src/a.ts file"],
    [".", "src tree"],
    ["..", ". tree"],
    [ann.dir, ". tree"],
    ["../Makefile", "Makefile file"],
    ["../v1.2", "v1.2 tree"],
    ["new.ts", "src/new.ts file"],
    ["new", "src/new tree"],
    ["new.d/", "src/new.d tree"],
    ["*.ts", "src/*.ts pattern"],
    ["../**/?.md", "**/?.md pattern"],
    ["mod-*/", "src/mod-*/** pattern"],
    ["[id]/(x)/!:.ts", "src/[id]/(x)/!:.ts file"],
    ["../.github/ci.yml", ".github/ci.yml file"],
  ])
    expect(await stored(ann.at("src"), typed), typed).toBe(expected);
});

test("a resource outside the worktree, inside .git, empty or too long is refused", async ({ repo }) => {
  const ann = await repo.session("ann");
  for (const [code, ...spellings] of [
    ["CLAIM_PATH_TRAVERSAL", "..", "src/../../x", "../*", repo.path("README.md"), `${ann.dir}2/a`, "/x".repeat(2000)],
    ["INVALID_CLAIM_RESOURCE", "", ".git", ".git/config", "src/../.GIT/x", "sub/.git/*", "a\0b", "\ud800"],
    ["LIMIT_EXCEEDED", "a".repeat(5000), "*a".repeat(600)],
  ])
    for (const typed of spellings) await ann.refused(code, "session", "claim", "README.md", typed);
  expect(await heldBy(ann)).toEqual([]);
});

test("the kind is fixed when the claim is taken", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.run("session", "claim", "LICENSE", ".gitignore");
  ann.write({ LICENSE: "" });
  fs.rmSync(ann.path(".gitignore"));
  expect((await ann.run("session", "claim", "LICENSE", ".gitignore")).idempotent).toBe(true);
  expect(await heldBy(ann)).toEqual([".gitignore file exclusive-write", "LICENSE tree exclusive-write"]);
});

test("braces that match nothing are said to be literal", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "{real,name}.ts": "" });
  expect((await ann.claim("src/*.{ts,js}")).warnings).toEqual([expect.stringContaining("taken literally")]);
  expect((await ann.claim("{real,name}.ts")).warnings).toEqual([]);
});

test("a link is an entry, and a path through one is the real path", async ({ repo }) => {
  const ann = await repo.session("ann");
  const links = { lib: "src", out: repo.top.dir, gone: "../nowhere", loop: "loop", "src/up": repo.top.dir };
  for (const [name, to] of Object.entries(links)) fs.symlinkSync(to, ann.path(name));
  for (const [typed, expected] of [
    ["lib", "lib file"],
    ["out", "out file"],
    ["loop", "loop file"],
    ["lib/", "src tree"],
    ["lib/new/x.ts", "src/new/x.ts file"],
    ["lib/*.ts", "src/*.ts pattern"],
    ["lib/up", "src/up file"],
  ])
    expect(await stored(ann, typed), typed).toBe(expected);
  for (const typed of ["out/x.ts", "out/", "out/*", "gone/x.ts"])
    await ann.refused("CLAIM_SYMLINK_ESCAPE", "session", "claim", typed);
});

test("a claim can be released after its folder became a link", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.run("session", "claim", "out/x.ts", "meta/x.ts");
  fs.symlinkSync(repo.top.dir, ann.path("out"));
  fs.symlinkSync(".git", ann.path("meta"));
  expect((await ann.run("session", "release", "out/x.ts", "meta/x.ts", "--force")).total).toBe(0);
});

test.for([
  [[], []],
  [["core.ignorecase"], ["CAFÉ/A.ts"]],
  [["core.precomposeunicode"], ["cafe\u0301/a.ts"]],
  [
    ["core.ignorecase", "core.precomposeunicode"],
    ["CAFÉ/A.ts", "cafe\u0301/a.ts", "CAFE\u0301/*.TS"],
  ],
])("with %j, these are one resource with café/a.ts: %j", async ([settings, same], { repo, skip }) => {
  skip(repo.exists("readme.MD"), "this filesystem always folds case");
  for (const key of settings) repo.git("config", key, "true");
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("café/a.ts");
  for (const typed of ["CAFÉ/A.ts", "cafe\u0301/a.ts", "CAFE\u0301/*.TS"]) {
    if (same.includes(typed)) await bob.refused("RESOURCE_CLAIM_CONFLICT", "session", "claim", typed);
    else await bob.claim(typed);
  }
});

test("where case is folded, any spelling repeats, authorizes and releases a claim", async ({ repo }) => {
  repo.git("config", "core.ignorecase", "true");
  const ann = await repo.session("ann");
  await ann.claim("readme.MD");
  ann.write({ "README.md": "edited" });
  expect((await ann.claim("README.md")).idempotent).toBe(true);
  await ann.run("authorize", "--operation", "commit", "--resource", "Readme.md");
  const { released, unlanded_paths } = await ann.run("session", "release", "ReadMe.md", "--force");
  expect([brief(released), unlanded_paths]).toEqual([["readme.MD file exclusive-write"], ["README.md"]]);
});
