import fs from "node:fs";
import { expect } from "vitest";
import { hangingPid, hangingScript } from "../support/running.ts";
import { test } from "../support/world.ts";

const TWO_DAYS = 48 * 3_600_000;
const logs = (repo) => fs.readdirSync(repo.path(".git/hedgerow/logs"));
const locks = (repo) => fs.readdirSync(repo.path(".git/hedgerow/locks"));
const scratch = (repo) => fs.readdirSync(repo.top.path("repo.worktrees/.hedgerow-work"));

test("gc removes idle logs, locks and the verify worktree, and keeps what can still be used", async ({ repo }) => {
  repo.configure({ setup: "true", verify: "true" });
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "hedgerow-verify");
  await ann.commit({ "a.txt": "" });
  await ann.run("land");
  await repo.run("trash", "purge", ann.id);
  await bob.verb("close");
  const before = [logs(repo), locks(repo), scratch(repo)];
  await repo.run("gc", "--apply");
  expect([logs(repo), locks(repo), scratch(repo)]).toEqual(before);

  repo.clockSkewMs = TWO_DAYS;
  await repo.run("gc");
  expect(scratch(repo)).toHaveLength(1);
  await repo.run("gc", "--apply");
  expect(logs(repo).sort()).toEqual([bob, cy].map(({ id }) => `${id}-setup.log`).sort());
  expect(locks(repo)).toEqual(before[1].filter((name) => !name.includes(ann.id)));
  expect(scratch(repo)).toEqual([]);
  await cy.commit({ "c.txt": "" });
  expect((await cy.run("land")).verified).toBe(true);
});

test("the worktree of a running verify stays", async ({ repo }) => {
  repo.configure({ verify: hangingScript(repo) });
  const ann = await repo.session("ann");
  await ann.commit({ "a.txt": "" });
  ann.cli("land");
  await hangingPid(repo);
  repo.clockSkewMs = TWO_DAYS;
  await repo.run("gc", "--apply");
  expect(scratch(repo)).toHaveLength(1);
});

test("the worktree of a regenerate goes once its process is dead", async ({ repo }) => {
  repo.write({ lock: "0\n" });
  repo.configure({ shared: { lock: { regenerate: hangingScript(repo) } } });
  const ann = await repo.session("ann");
  await ann.commit({ lock: "ann\n" });
  repo.gitCommit({ lock: "main\n" });
  const syncing = ann.cli("session", "sync");
  await hangingPid(repo);
  await repo.run("gc", "--apply");
  expect(scratch(repo)).toHaveLength(1);
  process.kill(syncing.pid, "SIGKILL");
  await syncing;
  await repo.run("gc", "--apply");
  expect([scratch(repo), repo.git("worktree", "list").split("\n").length]).toEqual([[], 2]);
});
