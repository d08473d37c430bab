import { expect } from "vitest";
import { AT_WRITE, atEveryStep, expectNothingToRepair } from "../support/deaths.ts";
import { killAt } from "../support/kill-points.ts";
import { CHECKOUT_KILL_POINTS, contentsOf, edited, IS_FULL, killBefore, reshape } from "../support/landing.ts";
import { test } from "../support/world.ts";

const QUICK = ["before each git call", "while git writes each file"];

const stateOf = (ann) => [contentsOf(ann), ann.git("status", "--porcelain"), ann.git("show", ":src/a.ts")];

/** A session with every kind of uncommitted work, on a file that the target has changed too. */
async function behind(repo, branch) {
  const ann = await repo.session(branch, "--base", "main~");
  ann.gitCommit({ "mine.txt": "x\n" });
  ann.write({ "src/a.ts": edited(8), "src/b.ts": "staged\n" });
  ann.git("add", "-A");
  ann.write({ "src/a.ts": edited(8, 15), "notes.txt": "x\n", ".env": "A=1\n" });
  return ann;
}

function prepare(repo) {
  reshape(repo, 0);
  repo.gitCommit();
  reshape(repo, 1);
  repo.gitCommit({ "src/a.ts": edited(25) });
}

async function syncDespite(repo, step, kill) {
  const ann = await behind(repo, `ann-${step}`);
  const [head, before] = [ann.git("rev-parse", "HEAD"), stateOf(ann)];
  const killed = await kill(["session", "sync", ann.branch]);
  await repo.run("queue");
  if (ann.git("rev-parse", "HEAD") === head) expect(stateOf(ann), `step ${step}`).toEqual(before);

  await ann.run("session", "sync");
  expect([contentsOf(ann, "shapes/"), ann.read("src/a.ts"), ...stateOf(ann).slice(1)], `step ${step}`).toEqual([
    contentsOf(repo, "shapes/"),
    edited(8, 15, 25),
    before[1],
    edited(8, 25).trimEnd(),
  ]);
  expect(repo.git("for-each-ref", "refs/hedgerow/sync")).toBe("");
  return killed;
}

for (const [point, arm] of Object.entries(CHECKOUT_KILL_POINTS).filter(([point]) => IS_FULL || QUICK.includes(point))) {
  test(`a sync that is killed ${point} loses no uncommitted work`, { timeout: 900_000 }, async ({ repo }) => {
    prepare(repo);
    const env = arm(repo);
    let step = 1;
    while (await syncDespite(repo, step, (argv) => killAt(repo, step, argv, env))) step++;
    expect(step).toBeGreaterThan(1);
    await expectNothingToRepair(repo);
  });
}

if (IS_FULL)
  test(`a sync that is killed ${AT_WRITE} loses no uncommitted work`, async ({ repo }) => {
    prepare(repo);
    const story = ({ step, kill }) => syncDespite(repo, step, (argv) => kill(repo, argv));
    expect(await atEveryStep(repo, AT_WRITE, story)).toBeGreaterThan(3);
  });

async function carrying(repo) {
  const ann = await repo.session("ann");
  ann.write({ "src/a.ts": edited(8) });
  repo.gitCommit({ "src/a.ts": edited(25) });
  return ann;
}

test("a file that a killed sync had removed comes back, even after a commit", async ({ repo }) => {
  const ann = await carrying(repo);
  CHECKOUT_KILL_POINTS["while git writes each file"](repo);
  await killAt(repo, 1, ["session", "sync", "ann"]);
  expect(ann.exists("src/a.ts")).toBe(false);
  ann.gitCommit({ "other.txt": "x\n" });
  await repo.run("queue");
  expect(ann.read("src/a.ts")).toBe(edited(8));
});

test("while a failing filter keeps a file from being put back, its content is kept", async ({ repo }) => {
  const ann = await carrying(repo);
  repo.write({ ".git/info/attributes": "*.ts filter=broken\n" });
  for (const [key, value] of Object.entries({ clean: "cat", smudge: "false", required: "true" }))
    repo.git("config", `filter.broken.${key}`, value);
  await ann.refused("GIT_COMMAND_FAILED", "session", "sync");
  await repo.run("queue");
  repo.git("config", "filter.broken.smudge", "cat");
  await repo.run("queue");
  expect(ann.read("src/a.ts")).toBe(edited(8));
});

async function killedWithOpenMerge(repo) {
  const ann = await repo.session("ann");
  ann.gitCommit({ "src/b.ts": "ann\n" });
  repo.gitCommit({ "src/b.ts": "owner\n", "README.md": "newer\n" });
  expect(await killBefore(repo, "*hedgerow.intent=*--index-info", ["session", "sync", "ann", "--resolve"])).toBe(true);
  return ann;
}

test("a killed --resolve still marks its conflicts", async ({ repo }) => {
  const ann = await killedWithOpenMerge(repo);
  await repo.run("queue");
  expect(ann.git("status", "--porcelain")).toBe("M  README.md\nUU src/b.ts");
  expect(ann.read("src/b.ts")).toContain("<<<<<<< ann");
});

test("a merge that was concluded after the kill is not taken back", async ({ repo }) => {
  const ann = await killedWithOpenMerge(repo);
  ann.gitCommit({ "src/b.ts": "both\n" });
  await repo.run("queue");
  expect([ann.git("status", "--porcelain"), ann.read("README.md")]).toEqual(["", "newer\n"]);
});
