import { spawn } from "node:child_process";
import fs from "node:fs";
import { expect } from "vitest";
import { AT_WRITE, atEveryStep, expectNothingToRepair } from "../support/deaths.ts";
import { killAt } from "../support/kill-points.ts";
import {
  CHECKOUT_KILL_POINTS,
  contentsOf,
  IS_FULL,
  killBefore,
  reshape,
  sessionWith,
  tip,
} from "../support/landing.ts";
import { test } from "../support/world.ts";

const QUICK = [
  "merge before each git call",
  "squash while git writes each file",
  "squash while git holds each ref lock",
];

function prepare(repo) {
  reshape(repo, 0);
  repo.gitCommit();
  repo.write({ ".env": "ignored\n", "notes.txt": "untracked\n", "README.md": "edited\n" });
}

/** One landing that `kill` may interrupt. It must end up on the target once, with the owner's files as they were. */
async function landDespite(repo, method, step, kill) {
  const ann = await repo.session(`ann-${step}`);
  reshape(ann, step);
  ann.gitCommit({}, `work ${step}`);
  repo.git("commit", "-q", "--allow-empty", "-m", "meanwhile");
  const [before, old, wanted] = [tip(repo), contentsOf(repo, "shapes/"), contentsOf(ann, "shapes/")];
  const argv = ["land", ann.branch, ...(method === "squash" ? ["--squash"] : [])];
  // Closing has kill tests of its own.
  const killed = await kill(IS_FULL ? argv : [...argv, "--keep"]);

  await repo.run("queue");
  expect(contentsOf(repo, "shapes/"), `step ${step}`).toEqual(tip(repo) === before ? old : wanted);
  expect(repo.git("status", "--porcelain", "--ignored"), `step ${step}`).toBe(" M README.md\n?? notes.txt\n!! .env");
  expect(await repo.run(...argv)).toMatchObject({ closed: true, warnings: [] });
  expect([contentsOf(repo, "shapes/"), repo.git("rev-list", "--count", "--first-parent", `${before}..`)]).toEqual([
    wanted,
    "1",
  ]);
  await expectNothingToRepair(repo);
  return killed;
}

for (const method of ["merge", "squash"]) {
  for (const [point, arm] of Object.entries(CHECKOUT_KILL_POINTS)) {
    if (!IS_FULL && !QUICK.includes(`${method} ${point}`)) continue;
    test(`a ${method} that is killed ${point} lands once`, { timeout: 900_000 }, async ({ repo }) => {
      prepare(repo);
      const env = arm(repo);
      let step = 1;
      while (await landDespite(repo, method, step, (argv) => killAt(repo, step, argv, env))) step++;
      expect(step).toBeGreaterThan(1);
    });
  }
  if (IS_FULL)
    test(`a ${method} that is killed ${AT_WRITE} lands once`, { timeout: 900_000 }, async ({ repo }) => {
      prepare(repo);
      const story = ({ step, kill }) => landDespite(repo, method, step, (argv) => kill(repo, argv));
      expect(await atEveryStep(repo, AT_WRITE, story)).toBeGreaterThan(5);
    });
}

const WORK = { "src/a.ts": "ann\n", "src/b.ts": "ann\n" };

test("an owner who edits an updated file before the next command keeps just that edit", async ({ repo }) => {
  await sessionWith(repo, "ann", WORK);
  await killBefore(repo, "*update-ref*", ["land", "ann"]);
  repo.write({ "src/b.ts": "ann\nowner\n" });
  expect(await repo.run("land", "ann")).toMatchObject({ idempotent: true, closed: true });
  expect([repo.git("diff", "HEAD", "--numstat"), repo.read("src/b.ts")]).toEqual(["1\t0\tsrc/b.ts", "ann\nowner\n"]);
});

const owners = {
  "commits everything": (repo) => repo.gitCommit({ "README.md": "owner\n" }),
  "commits one file": (repo) => [repo.write({ "README.md": "owner\n" }), repo.git("commit", "-qm", "x", "README.md")],
  resets: (repo) => [repo.git("reset", "-q", "--hard"), repo.gitCommit({ "README.md": "owner\n" })],
};
for (const [name, act] of Object.entries(owners)) {
  test(`an owner who ${name} before the next command loses nothing`, async ({ repo }) => {
    await sessionWith(repo, "ann", WORK);
    await killBefore(repo, "*update-ref*", ["land", "ann", "--squash"]);
    act(repo);
    await repo.run("queue");
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(await repo.run("land", "ann", "--squash")).toMatchObject({ closed: true });
    expect(["README.md", "src/b.ts"].map((file) => repo.read(file))).toEqual(["owner\n", "ann\n"]);
  });
}

test("a half-updated checkout is taken back around the owner's edit, even after the repository moved", async ({
  repo,
}) => {
  await sessionWith(repo, "ann", WORK);
  CHECKOUT_KILL_POINTS["while git writes each file"](repo);
  await killAt(repo, 2, ["land", "ann"]);
  repo.write({ "src/a.ts": "owner\n" });
  fs.renameSync(repo.dir, repo.top.path("moved"));
  const moved = repo.top.at("moved");
  await moved.run("doctor", "--fix");
  await moved.run("queue");
  expect([moved.git("status", "--porcelain"), moved.read("src/a.ts")]).toEqual([" M src/a.ts", "owner\n"]);
});

test("a long Git command in a session does not keep a killed landing's lock on the owner's index", async ({ repo }) => {
  await sessionWith(repo, "ann", WORK);
  const bob = await repo.session("bob");
  CHECKOUT_KILL_POINTS["while git writes each file"](repo);
  await killAt(repo, 1, ["land", "ann"]);
  const running = spawn("git", ["hash-object", "--stdin"], { cwd: bob.dir, env: repo.env, detached: true });
  repo.groups.add(running.pid);
  expect(await repo.run("land", "ann")).toMatchObject({ closed: true });
});
