import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/world.ts";

/** Without the reflog, whose only line would say that the worktree was made. */
function adminFiles(worktree) {
  const admin = worktree.at(worktree.git("rev-parse", "--absolute-git-dir"));
  const names = fs.readdirSync(admin.dir).filter((name) => !["logs", "refs", "index", "ORIG_HEAD"].includes(name));
  return Object.fromEntries(names.map((name) => [name, admin.read(name).replace(/ann|bob/g, "NAME")]));
}

test("a worktree that is registered without Git has the files that Git gives one", async ({ repo }) => {
  repo.wrapGit('case "$*" in *"worktree add"*) [ -n "$BY_HAND" ] || exit 1;; esac');
  const ann = await repo.session("ann");
  repo.env.BY_HAND = "1";
  repo.git("worktree", "add", "-q", "../repo.worktrees/bob");
  expect(adminFiles(ann)).toEqual(adminFiles(repo.top.at("repo.worktrees/bob")));
  ann.git("update-ref", "refs/worktree/mine", "HEAD");
  expect([repo.git("worktree", "prune", "-n", "-v"), repo.git("fsck"), ann.git("status", "-s")]).toEqual(["", "", ""]);
});

test("Git itself registers a worktree that inherits settings", async ({ repo }) => {
  repo.git("config", "extensions.worktreeConfig", "true");
  repo.git("config", "--worktree", "user.name", "Only Here");
  expect((await repo.session("ann")).git("config", "--worktree", "user.name")).toBe("Only Here");
});
