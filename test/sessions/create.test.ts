import fs from "node:fs";
import { describe, expect } from "vitest";
import { branchesOf, follow } from "../support/session-states.ts";
import { test, until } from "../support/world.ts";

const create = ["session", "create"];

async function expectNoTrace(repo) {
  const root = repo.top.at("repo.worktrees");
  expect(branchesOf(repo)).toEqual(["main"]);
  expect(root.exists() ? fs.readdirSync(root.dir) : []).toEqual([]);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
  expect((await repo.run("session", "list", "--all")).sessions).toEqual([]);
}

test("a session gets a branch, a clean worktree beside the repository, and its claims", async ({ repo }) => {
  const config = repo.read(".git/config");
  const ann = await repo.session("fix/a", "--label", "Ann", "--claim", "src", "--claim", "README.md");
  expect(ann.record).toMatchObject({
    label: "Ann",
    repository: repo.dir,
    worktree: repo.top.path("repo.worktrees/fix-a"),
    target: "main",
    base_revision: repo.git("rev-parse", "main"),
    state: "active",
  });
  expect(ann.git("status", "--short", "--branch")).toBe("## fix/a");
  expect((await ann.verb("claims")).claims).toHaveLength(2);
  expect(repo.read(".git/config")).toBe(config);
});

test("unnamed sessions, and names with one slug, get places of their own", async ({ repo }) => {
  const made = [];
  for (const name of [[], [], ["fix/a"], ["fix-a"], ["修正/é"], ["🌳"], ["x".repeat(200)]])
    made.push(await repo.run(...create, ...name));
  expect(new Set(made.map(({ worktree }) => worktree)).size).toBe(7);
  for (const { worktree } of made) await repo.at(worktree).run("guard");
});

test("the target is the flag, else the configured one, else origin/HEAD's, else the checked-out one", async ({
  repo,
}) => {
  for (const name of ["remote-default", "configured", "flagged"]) repo.git("branch", name);
  const target = async (...flags) => (await repo.run(...create, ...flags)).target;
  expect(await target()).toBe("main");
  repo.addOrigin();
  repo.git("remote", "set-head", "origin", "remote-default");
  repo.git("branch", "-D", "remote-default");
  expect(await target()).toBe("remote-default");
  repo.configure({ target: "configured" });
  expect([await target(), await target("--target", "flagged")]).toEqual(["configured", "flagged"]);
});

test("the base is the target's tip wherever the caller stands, unless --base names another", async ({ repo }) => {
  const ann = await repo.session("ann");
  const tip = ann.gitCommit({ "ann.txt": "a" });
  expect((await ann.run(...create)).base_revision).toBe(repo.git("rev-parse", "main"));
  expect((await ann.run(...create, "--base", "HEAD")).base_revision).toBe(tip);
});

test("--fetch starts from the remote's newest commit, and never falls back", async ({ repo }) => {
  await repo.refused("INVALID_REMOTE", ...create, "--fetch");
  const origin = repo.addOrigin();
  const newest = origin.git("commit-tree", "-p", "main", "-m", "new", "main^{tree}");
  origin.git("update-ref", "refs/heads/main", newest);
  expect((await repo.run(...create, "--fetch")).base_revision).toBe(newest);
  fs.rmSync(origin.dir, { recursive: true });
  await repo.refused("FETCH_FAILED", ...create, "--fetch");
});

test("the place can be chosen by flag or configuration", async ({ repo }) => {
  const place = async (...flags) => (await repo.run(...create, ...flags)).worktree;
  expect(await place("--worktree", "../beside")).toBe(repo.top.path("beside"));
  expect(await place("--worktree", "../repo.worktrees/a/b c")).toBe(repo.top.path("repo.worktrees/a/b c"));
  expect(await place("ann", "--worktree-root", "../flagged")).toBe(repo.top.path("flagged/ann"));
  repo.configure({ worktree_root: "~/trees" });
  expect(await place("bob")).toBe(repo.top.path("home/trees/bob"));
});

test("bad input is refused, and leaves no trace", async ({ repo }) => {
  fs.symlinkSync(repo.top.path("home"), repo.top.path("link"));
  const refusals = [
    ...["a..b", "a b", "HEAD", "x.lock", "a//b", "@{-1}"].map((name) => ["INVALID_BRANCH", name]),
    ["LIMIT_EXCEEDED", "x".repeat(201)],
    ["PROTECTED_BRANCH", "main"],
    ["INVALID_BASE_REF", "--base", "nowhere"],
    ["INVALID_BASE_REF", "--base", "main^{tree}"],
    ["INVALID_BASE_REF", "--target", "mian"],
    ["PROTECTED_WORKTREE", "--worktree", "."],
    ["INVALID_WORKTREE", "--worktree", "inside"],
    ["INVALID_WORKTREE", "--worktree", "../repo.worktrees/../home/x"],
    ["INVALID_WORKTREE", "--worktree", "../link/x"],
    ["INVALID_WORKTREE", "--worktree", "../repo.worktrees/.hedgerow-trash/x"],
    ["INVALID_WORKTREE", "--worktree-root", ".git/trees"],
    ["WORKTREE_ALREADY_EXISTS", "--worktree", "../home"],
    ["INVALID_ARGUMENT", "--worktree", "../a", "--worktree-root", "../b"],
    ["INVALID_ARGUMENT", "--base", "main", "--fetch"],
    ["CLAIM_PATH_TRAVERSAL", "--claim", "../x"],
  ];
  for (const [code, ...flags] of refusals) await repo.refused(code, ...create, ...flags);
  await expectNoTrace(repo);
});

test("a taken name is refused with a free one, which keeps the other flags", async ({ repo }) => {
  await repo.sessions("ann", "ann-2");
  for (const name of ["ANN", "ann/x"]) await repo.refused("BRANCH_ALREADY_EXISTS", ...create, name);
  const refusal = await repo.refused("BRANCH_ALREADY_EXISTS", ...create, "ann", "--label", "L", "--claim", "src");
  expect(await follow(repo, refusal, "choose-other-branch")).toMatchObject({ branch: "ann-3", label: "L" });
  expect((await repo.run("session", "claims", "ann-3")).claims).toHaveLength(1);
});

test("a taken place is refused with a free one", async ({ repo }) => {
  repo.top.write({ "trees/ann/mine.txt": "mine", "repo.worktrees/ann-2/mine.txt": "mine" });
  const refusal = await repo.refused("WORKTREE_ALREADY_EXISTS", ...create, "ann", "--worktree-root", "../trees");
  expect(await follow(repo, refusal, "choose-other-place")).toMatchObject({ branch: "ann" });
});

describe("all or nothing", () => {
  test("a claim that is held", async ({ repo }) => {
    await repo.session("ann", "--claim", "src/b.ts");
    await repo.refused("RESOURCE_CLAIM_CONFLICT", ...create, "bob", "--claim", "src");
    expect([branchesOf(repo), repo.top.exists("repo.worktrees/bob")]).toEqual([["ann", "main"], false]);
  });

  test("a failing hook, which got Git's usual arguments", async ({ repo }) => {
    repo.hook("post-checkout", 'echo made > litter; echo "no: $*" >&2; exit 1');
    const { details } = await repo.refused("GIT_COMMAND_FAILED", ...create, "ann");
    expect(details.output).toBe(`no: ${"0".repeat(40)} ${repo.git("rev-parse", "HEAD")} 1`);
    await expectNoTrace(repo);
  });

  test("a failing checkout filter", async ({ repo }) => {
    repo.gitCommit({ ".gitattributes": "src/b.ts filter=broken\n" });
    repo.git("config", "filter.broken.smudge", "false");
    repo.git("config", "filter.broken.required", "true");
    await repo.refused("GIT_COMMAND_FAILED", ...create, "ann");
    await expectNoTrace(repo);
  });

  test("Ctrl-C during a slow hook, which holds up no other create", async ({ repo }) => {
    repo.hook("post-checkout", `case $PWD in */slow) touch '${repo.top.path("started")}'; sleep 600;; esac`);
    const slow = repo.cli(...create, "slow");
    await until(() => repo.top.exists("started"));
    await repo.session("quick");
    process.kill(slow.pid, "SIGINT");
    expect((await slow).json.code).toBe("CANCELLED");
    expect([branchesOf(repo), repo.top.exists("repo.worktrees/slow")]).toEqual([["main", "quick"], false]);
  });
});

describe("--adopt", () => {
  test("takes an existing branch, whose base is where it left the target", async ({ repo }) => {
    const fork = repo.git("rev-parse", "main");
    repo.git("branch", "old");
    repo.gitCommit({ "later.txt": "later" });
    const refusal = await repo.refused("BRANCH_ALREADY_EXISTS", ...create, "old");
    expect(await follow(repo, refusal, "adopt-branch")).toMatchObject({ branch: "old", base_revision: fork });
  });

  test("takes a linked worktree as it is, once", async ({ repo }) => {
    repo.git("worktree", "add", "-q", "../old");
    const old = repo.top.at("old");
    old.write({ "src/b.ts": "unsaved\n" });
    const refusal = await old.refused("NO_CURRENT_SESSION", "session", "id");
    expect(await follow(old, refusal, "adopt-worktree")).toMatchObject({ branch: "old", worktree: old.dir });
    await old.refused("BRANCH_ALREADY_EXISTS", ...create, "--adopt");
    await repo.run("session", "discard", "old");
    await repo.run("session", "restore", "old");
    expect(old.git("status", "--short")).toBe(" M src/b.ts");
  });

  test("keeps the trash of a worktree inside the main checkout away from `git clean`", async ({ repo }) => {
    repo.git("worktree", "add", "-q", ".trees/old");
    const old = await repo.session("old", "--adopt");
    old.write({ "draft.txt": "draft" });
    await old.verb("discard");
    repo.git("clean", "-xfdq");
    const moved = repo.top.at("moved");
    fs.renameSync(repo.dir, moved.dir);
    await moved.run("doctor", "--fix");
    await moved.run("session", "restore", "old");
    expect(moved.read(".trees/old/draft.txt")).toBe("draft");
  });

  test("keeps the branch when it fails", async ({ repo }) => {
    repo.git("branch", "old");
    repo.hook("post-checkout", "exit 1");
    await repo.refused("GIT_COMMAND_FAILED", ...create, "old", "--adopt");
    expect(branchesOf(repo)).toContain("old");
  });

  test("refuses what no session may own", async ({ repo }) => {
    const ann = await repo.session("ann");
    repo.git("worktree", "add", "-q", "--detach", "../detached");
    repo.git("worktree", "add", "-q", ann.path("inner"));
    await repo.refused("PROTECTED_WORKTREE", ...create, "--adopt");
    await repo.refused("PROTECTED_BRANCH", ...create, "main", "--adopt");
    await repo.refused("INVALID_BRANCH", ...create, "missing", "--adopt");
    await repo.refused("INVALID_BRANCH", ...create, "--adopt", "--worktree", "../detached");
    await repo.refused("INVALID_WORKTREE", ...create, "--adopt", "--worktree", "../home");
    await repo.refused("INVALID_WORKTREE", ...create, "inner", "--adopt");
  });
});
