import fs from "node:fs";
import { expect } from "vitest";
import { branchesOf } from "../support/session-states.ts";
import { test } from "../support/world.ts";

test("age raises suspicion, and never permits removal", async ({ repo }) => {
  await repo.session("ann");
  repo.clockSkewMs = 25 * 3_600_000;
  expect(await repo.run("gc", "--apply", "--merged")).toMatchObject({
    candidates: [],
    suspected: [{ branch: "ann", idle_hours: 25 }],
  });
  await repo.refused("INVALID_ARGUMENT", "gc", "--apply", "--dry-run");
});

test("a session whose worktree is gone is collected, unless it has unmerged commits", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  bob.gitCommit({ "bob.txt": "b" });
  for (const { dir } of [ann, bob]) fs.rmSync(dir, { recursive: true });
  expect((await ann.verb("show")).state).toBe("stale");
  expect(await repo.run("gc")).toMatchObject({ apply: false, cleaned: [] });
  expect(branchesOf(repo)).toHaveLength(3);

  const { cleaned, blocked } = await repo.run("gc", "--apply");
  expect(cleaned).toMatchObject([{ branch: "ann", reason: "worktree-gone" }]);
  expect(blocked).toMatchObject([{ branch: "bob", code: "RECOVERABLE_COMMITS" }]);
  await repo.run(...blocked[0].recovery_hints[0].argv);
  expect(bob.read("bob.txt")).toBe("b");
});

test("--merged takes only sessions that made commits and are ready to close", async ({ repo }) => {
  const [merged, restored, dirty, unmerged, follower] = await repo.sessions(
    ...["merged", "restored", "dirty", "unmerged", "follower", "fresh"],
  );
  for (const session of [merged, restored, dirty, unmerged]) session.gitCommit({ [session.branch]: "x" });
  await restored.verb("discard");
  await restored.verb("restore");
  repo.git("merge", "-q", "merged", "restored", "dirty");
  follower.git("merge", "-q", "main");
  dirty.write({ "draft.txt": "draft" });
  expect((await repo.run("gc", "--apply")).candidates).toEqual([]);
  expect((await repo.run("gc", "--apply", "--merged")).blocked).toMatchObject([{ code: "DIRTY_WORKTREE" }]);
  expect(branchesOf(repo)).toEqual(["dirty", "follower", "fresh", "main", "unmerged"]);
});

for (const [how, away, back] of [
  ["renamed", "repo.worktrees/renamed", false],
  ["unmounted", "elsewhere", true],
])
  test(`a worktree that was only ${how} is reattached afterwards`, async ({ repo }) => {
    const ann = await repo.session("ann");
    ann.write({ "staged.txt": "s", "draft.txt": "d" });
    ann.git("add", "staged.txt");
    fs.renameSync(ann.dir, repo.top.path(away));
    expect((await repo.run("gc", "--apply")).cleaned).toHaveLength(1);
    repo.git("gc", "-q", "--prune=now");
    if (back) fs.renameSync(repo.top.path(away), ann.dir);
    const found = repo.at((await ann.verb("restore")).worktree);
    expect([found.git("status", "--short"), found.git("show", ":staged.txt")]).toEqual([
      "A  staged.txt\n?? draft.txt",
      "s",
    ]);
    await found.run("guard");
  });
