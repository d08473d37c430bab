import fs from "node:fs";
import { expect } from "vitest";
import { brief, heldBy } from "../support/claim-sets.ts";
import { follow } from "../support/next-actions.ts";
import { test } from "../support/world.ts";

const COMMIT = ["commit", "-m", "change"];
const status = (folder) => folder.git("status", "--porcelain", "--no-renames", "-uall").split("\n").filter(Boolean);

test("with no selector, what is staged is committed, and claims are taken or raised", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.claim("src/a.ts", "write");
  ann.write({ "src/a.ts": "staged", Makefile: "staged" });
  ann.git("add", "-A");
  ann.write({ "src/a.ts": "later", "README.md": "unstaged" });
  const made = await ann.at("src").run("commit", "-m", "Subject\n\n# Body é");
  expect(made).toMatchObject({
    commit_sha: ann.git("rev-parse", "HEAD"),
    resources: ["Makefile", "src/a.ts"],
    left_out: ["README.md"],
  });
  expect(brief(made.claims_taken)).toEqual(["Makefile file exclusive-write", "src/a.ts file exclusive-write"]);
  expect([ann.git("show", "HEAD:src/a.ts"), ann.git("log", "-1", "--format=%B")]).toEqual([
    "staged",
    "Subject\n\n# Body é",
  ]);
});

test("--all takes every claim or none", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await bob.claim("src/b.ts", "read");
  ann.write({ "new.ts": "x", "src/b.ts": "x", ".env": "ignored" });
  await ann.refused("RESOURCE_CLAIM_CONFLICT", ...COMMIT, "--all");
  expect([await heldBy(ann), status(ann)]).toEqual([[], [" M src/b.ts", "?? new.ts"]]);
  await bob.run("session", "release", "--all", "--force");
  expect((await ann.run(...COMMIT, "--all")).resources).toEqual(["new.ts", "src/b.ts"]);
});

test("--resource needs the claims already, and minds other changes", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "src/a.ts": "x", "src/deep/c.ts": "x" });
  const commit = [...COMMIT, "--resource", "src/", "--resource", "typo.ts"];
  await follow(ann, await ann.refused("MISSING_RESOURCE_CLAIM", ...commit), "claim-resource");
  ann.write({ "stray.txt": "x" });
  const refusal = await ann.refused("UNEXPECTED_CHANGED_PATHS", ...commit);
  expect(refusal.details.paths).toEqual(["stray.txt"]);
  expect(await follow(ann, refusal, "commit-partial")).toMatchObject({
    resources: ["src/a.ts", "src/deep/c.ts"],
    left_out: ["stray.txt"],
    claims_taken: [],
    warnings: ["Nothing had changed in typo.ts"],
  });
});

test("--all-claimed takes only what is held exclusively", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.claim("README.md", "write");
  ann.write({ "src/a.ts": "x", "README.md": "x" });
  const { details } = await ann.refused("UNEXPECTED_CHANGED_PATHS", ...COMMIT, "--all-claimed");
  expect(details.safe_actions).toEqual(["checkpoint", "commit-all"]);
  await ann.claim("src/*.ts");
  expect(await ann.run(...COMMIT, "--all-claimed", "--partial")).toMatchObject({
    resources: ["src/a.ts"],
    left_out: ["README.md"],
  });
  await ann.refused("INSUFFICIENT_CLAIM_MODE", ...COMMIT, "--resource", "README.md");
  await ann.refused("INVALID_ARGUMENT", ...COMMIT, "--all", "--all-claimed");
});

test("--partial leaves other staged work exactly as it was", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.claim("src/a.ts");
  ann.write({ "README.md": "staged", "added.ts": "x", "intended.ts": "x" });
  ann.git("add", "README.md", "added.ts");
  ann.git("add", "-N", "intended.ts");
  ann.git("rm", "-q", "src/b.ts");
  ann.write({ "README.md": "later" });
  const before = status(ann);
  ann.write({ "src/a.ts": "x" });
  await ann.run(...COMMIT, "--resource", "src/a.ts", "--partial");
  expect(ann.git("show", "--name-only", "--format=")).toBe("src/a.ts");
  expect([status(ann), ann.git("show", ":README.md")]).toEqual([before, "staged"]);
});

test("an empty commit is refused, also when the changes cancel out", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.refused("COMMIT_EMPTY_DIFF", ...COMMIT, "--all");
  ann.write({ "src/b.ts": "x" });
  await follow(ann, await ann.refused("COMMIT_EMPTY_DIFF", ...COMMIT), "commit-all");

  ann.write({ "src/b.ts": "staged", "README.md": "staged" });
  ann.git("add", "-A");
  ann.write({ "src/b.ts": "x" });
  await ann.refused("COMMIT_EMPTY_DIFF", ...COMMIT, "--resource", "src/b.ts", "--partial");
  expect(ann.git("show", ":src/b.ts")).toBe("staged");
});

test("the message is checked before anything else, under a time limit", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "src/b.ts": "x" });
  for (const [message, pattern] of [
    [" \n", "."],
    ["a\0b", "."],
    ["oops", "^fix: "],
    ["fix", "("],
    ["fix", "x?".repeat(257)],
    [`${"a".repeat(60)}!`, "^(a+)+$"],
  ])
    await repo.refused("INVALID_COMMIT_MESSAGE", "commit", "-m", message, "--message-pattern", pattern);
  await ann.run("commit", "--all", "-m", "fix: it", "--message-pattern", "^fix: ");
});

test("a rename needs both of its paths", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await bob.claim("src/a.ts");
  ann.git("mv", "src/a.ts", "moved.ts");
  await ann.refused("RESOURCE_CLAIM_CONFLICT", ...COMMIT);
  await bob.run("session", "release", "--all", "--force");
  expect((await ann.run(...COMMIT)).resources).toEqual(["moved.ts", "src/a.ts"]);
});

test("a rename that changes only the case takes one claim where case is folded", async ({ repo }) => {
  repo.git("config", "core.ignorecase", "true");
  const ann = await repo.session("ann");
  ann.git("mv", "README.md", "readme.md");
  const { resources, claims_taken } = await ann.run(...COMMIT);
  expect([resources, claims_taken.length]).toEqual([["README.md", "readme.md"], 1]);
});

test.for([[["--all"]], [["--all-claimed"]], [["--resource", "x"]]])(
  "a file, a folder and a link each replace the others, with %j",
  async ([selector], { repo }) => {
    const ann = await repo.session("ann");
    await ann.claim("x/");
    const shapes = {
      file: [() => ann.write({ x: "file" }), "100644 x"],
      program: [() => ann.write({ x: "file" }, 0o755), "100755 x"],
      folder: [() => ann.write({ "x/a.ts": "inner" }), "100644 x/a.ts"],
      link: [() => fs.symlinkSync("src", ann.path("x")), "120000 x"],
      nothing: [() => {}, ""],
    };
    for (const shape of ["file", "folder", "link", "file", "program", "link", "folder", "file", "nothing"]) {
      const [make, entry] = shapes[shape];
      fs.rmSync(ann.path("x"), { recursive: true, force: true });
      make();
      await ann.run(...COMMIT, ...selector);
      expect([ann.git("ls-tree", "-r", "--format=%(objectmode) %(path)", "HEAD", "x"), status(ann)]).toEqual([
        entry,
        [],
      ]);
    }
  },
);

test("--partial takes along the file that a selected folder replaces", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.claim("README.md/");
  fs.rmSync(ann.path("README.md"));
  ann.write({ "README.md/en.md": "x", "README.md/fr.md": "x" });
  expect(await ann.run(...COMMIT, "--resource", "README.md/en.md", "--partial")).toMatchObject({
    resources: ["README.md", "README.md/en.md"],
    left_out: ["README.md/fr.md"],
  });
});

test("a gitlink is added, moved and removed, whatever Git is told to ignore", async ({ repo }) => {
  repo.git("config", "diff.ignoreSubmodules", "all");
  const ann = await repo.session("ann");
  ann.git("init", "-q", "sub");
  const empty = await ann.refused("COMMIT_STAGING_FAILED", ...COMMIT, "--all");
  expect(empty.details.reconciliation).toEqual({ outcome: "proven-absent", retry_safe: true });

  ann.at("sub").gitCommit({ a: "1" });
  expect(await ann.run(...COMMIT, "--all")).toMatchObject({
    resources: ["sub"],
    warnings: [expect.stringContaining("none of its files")],
  });
  const moved = ann.at("sub").gitCommit({ a: "2" });
  ann.write({ "sub/a": "dirty" });
  await ann.run(...COMMIT, "--resource", "sub");
  expect(ann.git("rev-parse", "HEAD:sub")).toBe(moved);
  await ann.refused("COMMIT_EMPTY_DIFF", ...COMMIT, "--all");
  fs.rmSync(ann.path("sub"), { recursive: true });
  expect((await ann.run(...COMMIT, "--all-claimed")).resources).toEqual(["sub"]);
});

test("commit and push refuse a worktree that is off its branch", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.git("switch", "-q", "--detach");
  for (const argv of [COMMIT, ["push"]]) {
    await ann.refused("DETACHED_HEAD", ...argv);
    await repo.refused("PROTECTED_WORKTREE", ...argv, "--session", "ann");
  }
});
