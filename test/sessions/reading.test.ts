import fs from "node:fs";
import { expect } from "vitest";
import { test, until } from "../support/world.ts";

test("status gives each session's figures, and null for what cannot be read", async ({ repo }) => {
  const ann = await repo.session("ann", "--label", "tidy");
  const [bob, cat] = [await repo.session("bob"), await repo.session("cat")];
  await ann.commit({ "ann.txt": "a" });
  ann.write({ "one.txt": "1", "src/b.ts": "2" });
  repo.gitCommit({ "main.txt": "m" });
  fs.rmSync(bob.dir, { recursive: true });
  repo.git("update-ref", "-d", `refs/heads/${cat.branch}`);
  expect(await ann.run("status")).toMatchObject({
    managed_worktree_root: repo.top.path("repo.worktrees"),
    current_session_id: ann.id,
    sessions: [
      { branch: "ann", label: "tidy", ahead: 1, behind: 1, changed_files: 2, claims: 1, condition: null },
      { branch: "bob", ahead: 0, changed_files: null, condition: "worktree-missing" },
      { branch: "cat", ahead: null, condition: "branch-missing" },
    ],
  });
});

test("list pages the open sessions, and history on request", async ({ repo }) => {
  for (const name of ["ann", "bob", "cat"]) await repo.session(name);
  await repo.run("session", "close", "ann");
  const list = async (...flags) => {
    const { sessions, total, truncated } = await repo.run("session", "list", ...flags);
    return [sessions.map(({ branch }) => branch).join(), total, truncated];
  };
  expect(await list()).toEqual(["bob,cat", 2, false]);
  expect(await list("--limit", "1")).toEqual(["bob", 2, true]);
  expect(await list("--history", "--offset", "1")).toEqual(["cat,ann", 3, false]);
});

test("reading makes no store", async ({ repo }) => {
  for (const argv of [["status"], ["log"], ["session", "list"], ["trash", "list"], ["gc"]]) await repo.run(...argv);
  expect(repo.exists(".git/hedgerow")).toBe(false);
});

test("the log tells one session's story in order", async ({ repo }) => {
  const [ann] = await repo.sessions("ann", "bob");
  await ann.verb("discard");
  await ann.verb("restore");
  const { events } = await repo.run("log", "--session", "ann");
  const told = events.map(({ kind }) => kind).filter((kind) => kind.startsWith("session."));
  expect(told).toEqual(["session.created", "session.discarded", "session.restored"]);
  expect(await repo.run("log", "--limit", "1")).toMatchObject({ events: [events.at(-1)], truncated: true });
});

test("log --follow prints events as they come, from before the store exists", async ({ repo }) => {
  const following = repo.start(["log", "--follow"]);
  await repo.session("ann");
  await until(() => following.output.stdout.includes("session.created"));
  await repo.run("session", "close", "ann");
  await until(() => following.output.stdout.includes("session.closed"));
  expect(following.output.stdout.match(/session\.created/g)).toHaveLength(1);
});
