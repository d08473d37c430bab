import { expect } from "vitest";
import { addSubmodule, hasReftable, prune, snapshot } from "../support/session-states.ts";
import { hasProgram, test } from "../support/world.ts";

/** Takes a session from create through discard, restore and a squash merge to close. */
async function liveALife(home, check = () => {}) {
  const { worktree, target } = await home.run("session", "create", "ann");
  const ann = home.at(worktree);
  check(ann);
  ann.write({ "src/b.ts": "new\n", ".env": "secret" });
  await ann.run("commit", "--all", "-m", "work");
  await home.refused("RECOVERABLE_COMMITS", "session", "close", "ann");

  const before = snapshot(ann);
  await home.run("session", "discard", "ann");
  await home.world.settle();
  prune(home);
  await home.run("session", "restore", "ann");
  expect(snapshot(ann)).toEqual(before);

  home.git("update-ref", `refs/heads/${target}`, home.git("commit-tree", "-p", target, "-m", "squash", "ann^{tree}"));
  expect(await ann.run("session", "close")).toMatchObject({ branch_removed: true, kept: [".env"] });
  await home.run("doctor");
}

function clone(repo, name, ...flags) {
  repo.top.git("clone", "-q", ...flags, `file://${repo.dir}`, name);
  return repo.top.at(name);
}

test("another default branch", ({ makeWorld }) => liveALife(makeWorld(undefined, ["-b", "release/trunk"])));

test("SHA-256", ({ makeWorld }) => liveALife(makeWorld(undefined, ["--object-format=sha256"])));

test.skipIf(!hasReftable)("reftable (needs Git 2.45)", ({ makeWorld }) =>
  liveALife(makeWorld(undefined, ["--ref-format=reftable"])),
);

test("bare", ({ repo }) => liveALife(clone(repo, "bare.git", "--bare")));

test("bare, in a project folder whose .git file points at it", ({ repo }) => {
  clone(repo, "project/.bare", "--bare");
  repo.top.write({ "project/.git": "gitdir: ./.bare\n" });
  return liveALife(repo.top.at("project"));
});

test("a separate Git folder", ({ repo }) => liveALife(clone(repo, "apart", "--separate-git-dir", "apart.git")));

test("shallow", ({ repo }) => {
  repo.gitCommit({ "second.txt": "2" });
  return liveALife(clone(repo, "shallow", "--depth=1"));
});

test("sparse", ({ repo }) => {
  repo.gitCommit({ "docs/far.md": "far" });
  repo.git("sparse-checkout", "set", "--sparse-index", "src");
  return liveALife(repo, (ann) => expect([ann.exists("src/a.ts"), ann.exists("docs")]).toEqual([true, false]));
});

test("a split index", ({ repo }) => {
  repo.git("config", "core.splitIndex", "true");
  return liveALife(repo);
});

test.skipIf(!hasProgram("git-lfs"))("LFS (needs git-lfs)", ({ repo }) => {
  repo.git("lfs", "install", "--local");
  repo.git("lfs", "track", "*.bin");
  repo.gitCommit({ "big.bin": "payload" });
  return liveALife(repo, (ann) => expect(ann.read("big.bin")).toBe("payload"));
});

test("with submodules", ({ repo }) => {
  addSubmodule(repo);
  return liveALife(repo, (ann) => ann.git("submodule", "-q", "update", "--init"));
});

test("itself a submodule", ({ repo }) => {
  repo.top.git("init", "-q", "outer");
  repo.top.at("outer").git("submodule", "-q", "add", repo.dir, "inner");
  return liveALife(repo.top.at("outer/inner"));
});

test("with no commit yet, or none at all", async ({ repo }) => {
  repo.top.git("init", "-q", "empty");
  expect((await repo.top.at("empty").refused("INVALID_BASE_REF", "session", "create")).message).toContain("no commit");
  await repo.top.refused("NOT_GIT_REPOSITORY", "session", "create");
});
