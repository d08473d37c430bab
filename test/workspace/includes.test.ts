import fs from "node:fs";
import { expect } from "vitest";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { test } from "../support/world.ts";

test("it copies the selected ignored files with their modes, and nothing else", async ({ repo }) => {
  repo.gitCommit({
    ".gitignore": ".env*\nnode_modules/\nkeys/\nother.log\n",
    ".worktreeinclude": "\uFEFF.env*\r\n\r\n!.env.prod\r\nkeys/\r\nuntracked.txt\r\n",
  });
  repo.write({
    ".env": "A\n",
    "src/.env": "B\n",
    ".env.prod": "C\n",
    "node_modules/pkg/.env": "D\n",
    "other.log": "",
    "untracked.txt": "",
  });
  repo.write({ "keys/:id": "secret\n" }, 0o600);
  fs.chmodSync(repo.path("keys"), 0o700);
  const ann = await repo.session("ann");
  expect(ann.git("ls-files", "--others").split("\n")).toEqual([".env", "keys/:id", "src/.env"]);
  expect(["keys", "keys/:id"].map((name) => fs.statSync(ann.path(name)).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("node_modules is copied when named, and its links stay inside the worktree", async ({ repo }) => {
  repo.gitCommit({ ".worktreeinclude": "node_modules\n", ".gitignore": "node_modules\n" });
  repo.write({ "node_modules/pkg/index.js": "x\n" });
  fs.symlinkSync(repo.path("src"), repo.path("node_modules/own"));
  fs.symlinkSync(repo.path("node_modules"), repo.path("src/node_modules"));
  const ann = await repo.session("ann");
  expect([
    ann.read("node_modules/pkg/index.js"),
    fs.realpathSync(ann.path("node_modules/own")),
    ann.exists("src/node_modules"),
  ]).toEqual(["x\n", ann.path("src"), false]);
});

test("a file that the session's own branch does not ignore is not copied", async ({ repo }) => {
  repo.write({ ".gitignore": "secret\n", ".worktreeinclude": "secret\n", secret: "x\n" });
  expect((await repo.session("ann")).exists("secret")).toBe(false);
});

test("a comment that mentions node_modules does not open it to the search", async ({ repo }) => {
  repo.write({ ".worktreeinclude": "# not node_modules\n.env\n", ".env": "", "node_modules/pkg/.env": "" });
  expect((await repo.session("ann")).git("ls-files", "--others")).toBe(".env");
});

test("a copy that is killed leaves no secret for Git to add, and is made again", async ({ repo }) => {
  repo.write({ ".worktreeinclude": ".env\n", ".env": "secret\n" });
  const ann = await repo.session("ann");
  const env = KILL_POINTS["before each file step"](repo);
  for (let step = 1, killed = true; killed; step++) {
    fs.rmSync(ann.path(".env"));
    killed = await killAt(repo, step, ["session", "setup", "ann"], env);
    expect(ann.git("status", "--porcelain")).toBe("");
    await ann.verb("setup");
    expect([ann.git("ls-files", "--others"), ann.read(".env")]).toEqual([".env", "secret\n"]);
  }
});
