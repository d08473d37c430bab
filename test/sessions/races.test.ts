import { expect } from "vitest";
import { branchesOf } from "../support/session-states.ts";
import { test } from "../support/world.ts";

const atOnce = (count, start) => Promise.all(Array.from({ length: count }, (_, index) => start(index)));

test("64 parallel creates in a new repository all succeed", async ({ repo }) => {
  const results = await atOnce(64, (index) => repo.cli("session", "create", `agent-${index}`));
  expect(results.filter(({ status, stderr }) => status !== 0 || stderr !== "")).toEqual([]);
  expect(results.filter(({ json }) => repo.at(json.worktree).exists("src/a.ts"))).toHaveLength(64);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(65);
  await repo.run("doctor");
});

test("of rival creates of one branch, one wins", async ({ repo }) => {
  const results = await atOnce(8, () => repo.cli("session", "create", "ann"));
  expect(results.map(({ json }) => json.code).sort()).toEqual([...Array(7).fill("BRANCH_ALREADY_EXISTS"), undefined]);
  await repo.top.at("repo.worktrees/ann").run("guard");
});

test("closes, discards and creates run side by side, and each session ends once", async ({ repo }) => {
  await repo.sessions("s0", "s1", "s2", "s3");
  const [closes, discards, creates] = await Promise.all([
    atOnce(4, (index) => repo.cli("session", "close", `s${index}`)),
    atOnce(4, (index) => repo.cli("session", "discard", `s${index}`)),
    atOnce(4, (index) => repo.cli("session", "create", `n${index}`)),
  ]);
  expect([...closes, ...discards, ...creates].filter(({ status }) => status !== 0)).toEqual([]);
  expect([...closes, ...discards].filter(({ json }) => !json.idempotent)).toHaveLength(4);
  expect(branchesOf(repo)).toEqual(["main", "n0", "n1", "n2", "n3"]);
});

test("a commit that arrives during a close stops it", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.wrapGit(`case "$*" in *"hedgerow: keep"*) "$GIT" -C '${ann.dir}' commit -q --allow-empty -m late;; esac`);
  await repo.refused("GIT_STATE_AMBIGUOUS", "session", "close", "ann");
  expect(ann.git("log", "-1", "--format=%s")).toBe("late");
  await ann.run("guard");
});

test("a file that arrives during a close is in the trash", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.wrapGit(`case "$*" in *"hedgerow: keep"*) echo late > '${ann.path("src/b.ts")}';; esac`);
  await ann.verb("close");
  await ann.verb("restore");
  expect(ann.read("src/b.ts")).toBe("late\n");
});

test("a folder that appears at the worktree's place during a create is left alone", async ({ repo }) => {
  const place = repo.top.at("repo.worktrees/ann");
  repo.wrapGit(
    `case "$*" in *update-ref*"hedgerow: create"*) mkdir -p '${place.dir}'; echo mine > '${place.path("README.md")}';; esac`,
  );
  await repo.refused("FILESYSTEM_ERROR", "session", "create", "ann");
  expect([place.read("README.md"), place.exists(".git"), branchesOf(repo)]).toEqual(["mine\n", false, ["main"]]);
});
