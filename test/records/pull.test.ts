import fs from "node:fs";
import { expect } from "vitest";
import { AWS_KEY, twoMachines } from "../support/backup.ts";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { contentsOf, frontmatter } from "../support/records.ts";
import { numbered, test } from "../support/world.ts";

const LONG = numbered(12);

test("two machines converge by pull, then push, and a pull commits nothing local", async ({ repo }) => {
  const { here, there } = await twoMachines(repo);
  await repo.refused("NO_REMOTE_RECORDS", "records", "pull");
  here.write({ "n/long.md": LONG, "n/old/gone.md": "g", "same.md": "s" });
  there.write({ "own.md": "o", "same.md": "s" });
  await here.push();
  await there.pull();
  await there.push();
  there.replace("n/long.md", "line 1\n", "theirs\n");
  there.write({ run: "x" }, 0o755);
  fs.rmSync(there.path("n/old"), { recursive: true });
  await there.push();

  here.replace("n/long.md", "line 9\n", `${AWS_KEY}\n`);
  fs.chmodSync(here.path("n/long.md"), 0o600);
  expect(await here.pull()).toMatchObject({
    added: ["own.md", "run"],
    changed: ["n/long.md"],
    removed: ["n/old/gone.md"],
  });
  expect(here.read("n/long.md")).toBe(LONG.replace("line 1\n", "theirs\n").replace("line 9", AWS_KEY));
  expect([fs.statSync(here.path("n/long.md")).mode & 0o777, fs.statSync(here.path("run")).mode & 0o100]).toEqual([
    0o600, 0o100,
  ]);
  expect(here.store.git("cat-file", "--batch-all-objects", "--batch")).not.toContain(AWS_KEY);
  await repo.refused("UNSAFE_PAYLOAD", "records", "push");
  here.replace("n/long.md", AWS_KEY, "ours");
  await here.push();
  await there.pull();
  expect(there.files()).toEqual(here.files());
  expect(await there.pull()).toMatchObject({ added: [], changed: [] });
});

test("a conflict changes nothing, and --keep-both loses neither side", async ({ repo }) => {
  const { here, there } = await twoMachines(repo, {
    lines: "a\n",
    binary: "\0a",
    "we-removed": "a",
    "they-removed": "a",
  });
  const theirs = {
    lines: "t\n",
    binary: "\0t",
    "both-added": "t",
    "we-removed": "t",
    "our-file/a": "t",
    "our-folder": "t",
    clean: "t",
  };
  const ours = {
    lines: "o\n",
    binary: "\0o",
    "both-added": "o",
    "they-removed": "o",
    "our-file": "o",
    "our-folder/a": "o",
  };
  there.write(theirs);
  fs.rmSync(there.path("they-removed"));
  const suffix = `.theirs-${(await there.push()).commit.slice(0, 7)}`;
  here.write(ours);
  fs.rmSync(here.path("we-removed"));
  const head = here.store.git("rev-parse", "main");

  const { details } = await repo.refused("RECORDS_CONFLICT", "records", "pull");
  expect(details.files.sort().join()).toBe("binary,both-added,lines,our-file/a,our-folder,they-removed,we-removed");
  expect([here.files(), here.store.git("rev-parse", "main")]).toEqual([ours, head]);

  expect((await here.pull("--keep-both")).kept_both).toContainEqual({ path: "lines", theirs: `lines${suffix}` });
  const copies = Object.entries(theirs).map(([name, text]) => [
    name === "clean" ? name : name.replace(/^[^/]+/, `$&${suffix}`),
    text,
  ]);
  expect(here.files()).toEqual({ ...ours, ...Object.fromEntries(copies) });
  await here.push();
  await there.pull();
  expect(there.files()).toEqual(here.files());
});

test("the board's index is written afresh, and is never a conflict", async ({ repo }) => {
  const done = "- [x] Done\n";
  const { here, there } = await twoMachines(repo, {
    "tasks/a.md": done,
    "tasks/b.md": done,
    "tasks/c.md": frontmatter(),
  });
  await repo.run("task", "archive", "a");
  await there.project.run("task", "archive", "b");
  await there.push();
  await here.pull();
  expect(here.read("tasks/index.md").match(/^- .*/gm)).toEqual(["- [A title](c.md): About it"]);
});

test("a pull writes and removes nothing behind a link, in tmp or in the store", async ({ repo }) => {
  const { here, remote } = await twoMachines(repo, { "notes/a": "a", "notes/b": "b" });
  repo.top.git("clone", "-q", remote.dir, "by-hand");
  const byHand = repo.top.at("by-hand");
  byHand.git("rm", "-q", "notes/a");
  byHand.gitCommit({ "notes/c": "c", "tmp/a": "t", ".records.git/config": "broken" });
  byHand.git("push", "-q");
  fs.renameSync(here.path("notes"), repo.top.path("outside"));
  fs.symlinkSync(repo.top.path("outside"), here.path("notes"));
  expect((await here.pull("--keep-both")).added).toEqual([expect.stringMatching(/^notes\.theirs-\w+\/c$/)]);
  expect(contentsOf(repo.top.path("outside"))).toEqual({ a: "a", b: "b" });
  expect([here.exists("tmp"), here.store.read("config")]).toEqual([false, expect.stringContaining("origin")]);
});

test("a record that is saved during a pull is not overwritten", async ({ repo }) => {
  const { here, there } = await twoMachines(repo, { a: LONG });
  there.replace("a", "line 1\n", "theirs\n");
  await there.push();
  repo.wrapGit('case "$*" in *cat-file*) grep -q ours a || echo ours >> a;; esac');
  await repo.refused("GIT_STATE_AMBIGUOUS", "records", "pull");
  await here.pull();
  expect(here.read("a")).toBe(`${LONG.replace("line 1\n", "theirs\n")}ours\n`);
});

const STRIDE = process.env.SOAK ? 1 : 7;

test.for([
  ["push", "after each git call"],
  ["pull", "after each git call"],
  ["pull", "before each file step"],
])(
  "a %s killed %s loses nothing, and both machines still converge",
  { timeout: 300_000 },
  async ([verb, point], { repo }) => {
    const { here, there } = await twoMachines(repo, { long: LONG });
    const env = KILL_POINTS[point](repo);
    const expected = { long: LONG };
    let kills = 0;
    for (let step = STRIDE, killed = true; killed; step += STRIDE) {
      here.write({ [`ours-${step}`]: "o", long: `${step}\n${expected.long}` });
      if (verb === "push") killed = await killAt(repo, step, ["records", "push"], env);
      await there.pull();
      there.write({ [`theirs-${step}`]: "t", long: `${there.read("long")}${step}\n` });
      await there.push();
      if (verb === "pull") killed = await killAt(repo, step, ["records", "pull"], env);
      if (killed) kills++;
      await here.pull();
      await here.push();
      Object.assign(expected, {
        [`ours-${step}`]: "o",
        [`theirs-${step}`]: "t",
        long: `${step}\n${expected.long}${step}\n`,
      });
      expect(here.files(), `step ${step}`).toEqual(expected);
    }
    await there.pull();
    expect(there.files()).toEqual(expected);
    expect(kills).toBeGreaterThanOrEqual(Math.floor(12 / STRIDE));
    here.store.git("fsck", "--strict");
  },
);
