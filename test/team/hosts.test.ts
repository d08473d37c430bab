import fs from "node:fs";
import { expect } from "vitest";
import { denial, edit, event, send } from "../support/hook-events.ts";
import { test } from "../support/team.ts";
import { until } from "../support/world.ts";

test("claims hold across hosts, and a waiter gets the file with the work that landed on it", async ({
  one,
  two,
  origin,
}) => {
  const [ann, bob] = [await one.session("ann"), await two.session("bob")];
  const racers = await Promise.allSettled([ann, bob].map((session) => session.claim("raced")));
  expect(racers.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  await ann.commit({ "src/b.ts": "ann\n", "README.md": "ann\n" });
  expect((await denial(edit(bob, "src/b.ts"))).message).toContain("held by ann");

  const dying = bob.cli("session", "claim", "README.md", "--wait");
  await until(async () => (await one.run("status")).waits.length === 1);
  process.kill(dying.pid, "SIGKILL");
  await until(async () => (await one.run("status")).waits.length === 0);

  const waiting = bob.run("session", "claim", "src/b.ts", "--wait");
  await until(async () => (await one.run("status")).waits.length === 1);
  const { landed_sha, pushed } = await ann.run("land");
  expect([origin.git("rev-parse", "main"), one.read("src/b.ts"), pushed]).toEqual([landed_sha, "ann\n", true]);
  expect((await waiting).stale_paths).toEqual(["src/b.ts"]);
  expect((await denial(edit(bob, "README.md"))).code).toBe("STALE_PATH");
  await bob.verb("sync");
  expect([bob.read("src/b.ts"), (await two.session("cy")).read("src/b.ts")]).toEqual(["ann\n", "ann\n"]);
});

test("hosts land at once, each tree is verified, and a push from outside is not overwritten", async ({
  one,
  two,
  host,
  origin,
}) => {
  const outsider = host();
  const verify = `git rev-parse HEAD^{tree} >> '${origin.path("verified")}'; mkdir '${origin.path("once")}' 2>/dev/null && git -C '${outsider.dir}' push -q; true`;
  outsider.gitCommit({ outside: "x" });
  const sessions = [];
  for (const [name, each] of Object.entries({ one, two })) {
    each.write({ "hedgerow.json": JSON.stringify({ verify }), ".git/info/exclude": "hedgerow.json" });
    for (const branch of [`${name}-a`, `${name}-b`])
      await sessions[sessions.push(await each.session(branch)) - 1].commit({ [branch]: "x" });
  }
  two.write({ "two-a": "in the way" });
  const landings = await Promise.all(sessions.map((session) => session.run("land")));
  expect(origin.git("ls-tree", "--name-only", "main").split("\n")).toEqual(
    expect.arrayContaining(["outside", ...sessions.map(({ branch }) => branch)]),
  );
  for (const { landed_sha } of landings)
    expect(origin.read("verified")).toContain(origin.git("rev-parse", `${landed_sha}^{tree}`));
  expect([two.read("two-a"), landings.every(({ closed }) => closed)]).toEqual(["in the way", true]);
  expect((await one.run("queue", "--all")).total).toBe(4);
});

test("a remote that refuses moves nothing, here or there", async ({ one, origin }) => {
  const ann = await one.session("ann");
  await ann.commit({ new: "x" });
  origin.write({ "hooks/pre-receive": "#!/bin/sh\necho protected; exit 1\n" }, 0o755);
  await ann.refused("PUSH_FAILED", "land");
  expect([one.exists("new"), ann.exists("new")]).toEqual([false, true]);
});

test("another host's worktree is unknown, and never judged or cleaned, even where its path exists here", async ({
  one,
  two,
}) => {
  const [ann, lost, gone] = await one.sessions("ann", "lost", "gone");
  await ann.claim("src/");
  await gone.verb("discard");
  fs.rmSync(lost.dir, { recursive: true });
  expect((await two.run("status")).sessions).toMatchObject(
    Array(2).fill({ host: "one", state: "active", condition: "unknown", changed_files: null, ahead: null }),
  );
  expect(await two.run("session", "inspect", "ann")).toMatchObject({
    physical_state: "unknown",
    close_readiness: "ambiguous",
  });
  for (const argv of [
    ["session", "close", "ann"],
    ["session", "discard", "lost"],
    ["session", "restore", "gone"],
    ["land", "ann"],
    ["trash", "purge", "gone"],
    ["cd", "ann"],
  ])
    await two.refused("OTHER_HOST", ...argv);
  expect([(await two.run("gc", "--apply")).candidates, (await two.run("trash", "list")).total]).toEqual([[], 0]);
  await two.run("doctor", "--fix");
  await two.refused("BRANCH_ALREADY_EXISTS", "session", "create", "ann");

  await two.run("session", "release", "src", "--session", "ann", "--force");
  expect([(await ann.verb("claims")).total, ann.exists("README.md")]).toEqual([0, true]);
});

test("a landing that was forced off the remote is fetched for once, and not by every edit", async ({
  one,
  two,
  origin,
}) => {
  const [ann, bob] = [await one.session("ann"), await two.session("bob")];
  const before = origin.git("rev-parse", "main");
  await ann.commit({ new: "x" });
  await ann.run("land");
  origin.git("update-ref", "refs/heads/main", before);
  await edit(bob, "a");
  two.git("remote", "set-url", "origin", two.top.path("gone"));
  await edit(bob, "b");
  expect((await bob.verb("claims")).total).toBe(2);
});

test("the setup of a worktree that a client asks for can call Hedgerow", async ({ one }) => {
  const setup = `${one.context("").launcher.join(" ")} session claim from-setup`;
  one.write({ "hedgerow.json": JSON.stringify({ setup }) });
  await send(one, event(one, "WorktreeCreate", { name: "ann" }));
  expect((await one.run("session", "claims")).claims).toMatchObject([{ resource: "from-setup" }]);
});

test("joining again under other terms says that they were not applied", async ({ one }) => {
  expect((await one.join("one")).warnings).toEqual([]);
  expect((await one.join("other", "--team", "x")).warnings).toEqual([expect.stringMatching(/--host.*--team/)]);
});

test("other hosts learn of a landing that was pushed and never recorded", async ({ one, two }) => {
  const [ann, bob] = [await one.session("ann"), await two.session("bob")];
  await ann.commit({ first: "x" });
  await ann.run("land", "--keep");
  await ann.commit({ "src/b.ts": "ann\n" });
  await edit(bob, "other");
  ann.git("push", "-q", "origin", "HEAD:main");
  expect((await ann.run("land")).idempotent).toBe(true);
  expect((await denial(edit(bob, "src/b.ts"))).code).toBe("STALE_PATH");
});
