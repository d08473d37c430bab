import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { divergences } from "../../src/git/graph.ts";
import { test } from "../support/world.ts";

const pairs = (meetings) => meetings.map(({ branches, paths }) => `${branches.toSorted().join("+")}: ${paths}`).sort();

test("it tells conflicts from overlaps, committed or not, and writes nothing", async ({ repo }) => {
  const [ann, bob, cy, di] = await repo.sessions("ann", "bob", "cy", "di");
  ann.replace("src/a.ts", "line 1\n", "ann\n");
  bob.replace("src/a.ts", "line 1\n", "bob\n");
  bob.gitCommit();
  cy.replace("src/a.ts", "line 25\n", "cy\n");
  di.write({ "README.md": "di\n" });
  repo.gitCommit({ "README.md": "owner\n" });
  const untouched = () => [
    repo.git("count-objects"),
    ann.git("--no-optional-locks", "status", "--porcelain"),
    fs.statSync(ann.git("rev-parse", "--git-path", "index")).mtimeMs,
  ];
  const before = untouched();

  const { conflicts, overlaps } = await repo.run("forecast");
  expect(pairs(conflicts)).toEqual(["ann+bob: src/a.ts", "di+main: README.md"]);
  expect(pairs(overlaps)).toEqual(["ann+cy: src/a.ts", "bob+cy: src/a.ts"]);
  expect(untouched()).toEqual(before);
  expect(pairs((await repo.run("forecast", "--session", "di")).conflicts)).toEqual(["di+main: README.md"]);
});

test("it sees new files, deletions, renames, and a file against a folder", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  ann.write({ "new.txt": "ann\n", thing: "x\n" });
  fs.rmSync(ann.path("src/b.ts"));
  fs.renameSync(ann.path("src/a.ts"), ann.path("src/moved.ts"));
  bob.write({ "new.txt": "bob\n", "thing/inside": "x\n", "src/b.ts": "bob\n" });
  bob.replace("src/a.ts", "line 1\n", "bob\n");
  expect(pairs((await repo.run("forecast")).conflicts)).toEqual(["ann+bob: new.txt,src/b.ts,thing"]);
});

test("one session's conflict with the target is not blamed on a sibling that synced", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.gitCommit({ "README.md": "owner\n" });
  const bob = await repo.session("bob");
  ann.write({ "README.md": "ann\n" });
  ann.replace("src/a.ts", "line 1\n", "ann\n");
  bob.replace("src/a.ts", "line 25\n", "bob\n");
  const { conflicts, overlaps } = await repo.run("forecast");
  expect([pairs(conflicts), pairs(overlaps)]).toEqual([["ann+main: README.md"], ["ann+bob: src/a.ts"]]);
});

test("only pairs that share a path are merged, and a lost worktree is named", async ({ repo }) => {
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  ann.write({ "src/a.ts": "ann\n" });
  bob.write({ "src/b.ts": "bob\n" });
  fs.rmSync(cy.dir, { recursive: true });
  repo.wrapGit('case "$*" in *merge-tree*) exit 99;; esac');
  expect(await repo.run("forecast")).toMatchObject({
    conflicts: [],
    overlaps: [],
    warnings: [expect.stringContaining("cy")],
  });
});

test("ahead, behind and the fork agree with Git on random histories", async ({ repo }) => {
  const tree = repo.git("rev-parse", "HEAD^{tree}");
  const history = fc.array(fc.uniqueArray(fc.nat(20), { maxLength: 2 }), { minLength: 4, maxLength: 9 });
  await fc.assert(
    fc.asyncProperty(history, async (shape) => {
      const commits = [repo.git("rev-parse", "HEAD")];
      for (const parents of shape)
        commits.push(
          repo.git(
            "commit-tree",
            tree,
            "-m",
            `${commits.length}`,
            ...parents.flatMap((index) => ["-p", commits[index % commits.length]]),
          ),
        );
      const [target, ...tips] = commits.slice(-4);
      const found = await divergences(repo.context(repo.dir), target, tips);
      for (const tip of tips) {
        const { ahead, behind, fork } = found.get(tip);
        expect(`${ahead}\t${behind}`).toBe(repo.git("rev-list", "--left-right", "--count", `${tip}...${target}`));
        if (fork) expect(repo.git("merge-base", "--all", tip, target)).toContain(fork);
      }
    }),
    { numRuns: 20 },
  );
});

test("an open merge or rebase is judged by the session's own work", async ({ repo }) => {
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  ann.gitCommit({ "src/b.ts": "ann\n" });
  bob.write({ "README.md": "bob\n", "later.txt": "bob\n" });
  cy.gitCommit({ "new.txt": "cy\n" });
  cy.gitCommit({ "later.txt": "cy\n" });
  repo.gitCommit({ "src/b.ts": "owner\n", "README.md": "owner\n", "new.txt": "owner\n" });
  const before = pairs((await repo.run("forecast")).conflicts);
  expect(before).toEqual(["ann+main: src/b.ts", "bob+cy: later.txt", "bob+main: README.md", "cy+main: new.txt"]);

  await ann.refused("SYNC_CONFLICT", "session", "sync", "--resolve");
  await cy.refused("SYNC_CONFLICT", "session", "sync", "--resolve", "--rebase");
  expect(pairs((await repo.run("forecast")).conflicts)).toEqual(before);
  ann.write({ "src/b.ts": "both\n" });
  ann.git("add", "-A");
  expect(pairs((await repo.run("forecast")).conflicts)).toEqual(before.slice(1));
});

test("sessions are compared only where their work will meet", async ({ repo }) => {
  repo.git("branch", "release");
  const [ann] = await repo.sessions("ann", "base");
  const others = [await repo.session("old", "--target", "release"), await repo.session("stacked", "--target", "base")];
  for (const session of [ann, ...others]) session.write({ "src/b.ts": `${session.branch}\n` });
  expect(pairs((await repo.run("forecast")).conflicts)).toEqual(["ann+stacked: src/b.ts"]);
});

test("a worktree that changes while it is read, or cannot be staged, hides nobody else's conflict", async ({
  repo,
}) => {
  const sessions = await repo.sessions("ann", "bob", "cy");
  for (const session of sessions) session.write({ "src/b.ts": `${session.branch}\n` });
  const [ann, , cy] = sessions;
  ann.write({ passing: "x" });
  cy.write({ "git~1": "x" });
  repo.wrapGit(
    `[ "$1" != update-index ] || [ ! -f passing ] || { rm passing; mkdir passing; echo x > passing/inside; }`,
  );
  const { conflicts, warnings } = await repo.run("forecast");
  expect([pairs(conflicts), warnings]).toEqual([["ann+bob: src/b.ts"], [expect.stringContaining("work of cy")]]);
});
