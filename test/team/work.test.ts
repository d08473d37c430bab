import { expect } from "vitest";
import { byTask, lastAttempt, plan, unfinished } from "../support/tasks.ts";
import { test } from "../support/team.ts";
import { until } from "../support/world.ts";

const REVIEW = "hedgerow/review";
const KEY = ["AKIA", "QYLPMN5HHHFPZAM2"].join("");

function giveAgent(host, script, config = {}) {
  host.write({ "hedgerow.json": JSON.stringify({ agents: { script: { command: ["sh", "-c", script] } }, ...config }) });
}

test("a run alone in a team works through the remote's review branch, and leaves nothing else there", async ({
  one,
  two,
  origin,
}) => {
  plan(one, {
    base: {},
    top: { after: ["base"], work: "cat base > top" },
    leaks: { retries: 0, work: `echo ${KEY} > leaks` },
  });
  const main = origin.git("rev-parse", "main");
  expect(byTask((await unfinished(one)).tasks, "landed")).toEqual({ base: true, top: true, leaks: false });
  expect([
    origin.git("show", `${REVIEW}:top`),
    one.git("show", `${REVIEW}:top`),
    origin.git("rev-parse", "main"),
  ]).toEqual(["base", "base", main]);
  expect(origin.git("for-each-ref", "--format=%(refname)", "refs/hedgerow")).toBe("refs/hedgerow/team");

  const bob = await two.session("bob");
  await bob.commit({ other: "x" });
  await bob.run("land");
  await one.run("run", "top", "--land");
  expect([one.read("top"), one.read("other"), origin.git("rev-parse", "main")]).toEqual([
    "base\n",
    "x",
    one.git("rev-parse", "main"),
  ]);
});

test("a host takes only what its own agents can do, and one run coordinates", async ({ one, two }) => {
  await two.refused("AGENT_NOT_FOUND", "work");
  plan(one, { mine: { agent: "special" }, theirs: {} });
  giveAgent(two, "echo two > $HEDGEROW_TASK");
  const running = one.cli("run", "--jobs", "0", "--agent", "script");
  const working = two.cli("work", "--until-done");
  await until(async () => (await one.run("task", "show", "theirs")).landed);
  expect(byTask((await one.run("task", "list")).tasks)).toEqual({ mine: "queued", theirs: "accepted" });
  expect((await one.run("team", "status")).hosts.map(({ working }) => working)).toEqual([false, true]);
  plan(two, { mine: {} });
  for (const argv of [["run"], ["work"]]) await two.refused("COORDINATOR_BUSY", ...argv);
  process.kill(running.pid, "SIGINT");
  expect([(await running).json.code, (await working).json.tasks]).toMatchObject([
    "TASKS_UNFINISHED",
    [{ task: "theirs", outcome: "done" }],
  ]);
});

test("another host goes on from the work that was shared, and lands what was accepted without doing it again", async ({
  one,
  two,
  origin,
}) => {
  plan(one, { failed: { retries: 0, verify: "grep -q two failed" }, accepted: {} }, { verify: "true" });
  origin.write({ "hooks/update": "#!/bin/sh\ncase $1 in refs/heads/main) [ -e open ];; esac\n" }, 0o755);
  const first = one.cli("run", "--land");
  await until(async () => (await one.run("queue", "--all")).entries.some(({ state }) => state === "failed"));
  await until(async () => origin.git("for-each-ref", "refs/hedgerow/work").split("\n").length === 2);
  process.kill(first.pid, "SIGINT");
  await first;
  origin.write({ open: "" });

  plan(two, {
    failed: { retries: 1, verify: "grep -q two failed", work: "echo two >> failed" },
    accepted: { work: "exit 1" },
  });
  expect(byTask((await two.run("run", "--land")).tasks, "attempts")).toEqual({ accepted: 1, failed: 2 });
  expect([origin.git("show", "main:failed"), origin.git("show", "main:accepted")]).toEqual(["failed\ntwo", "accepted"]);
  expect((await two.run("session", "claims")).total).toBe(0);
  const old = one.at("../repo.worktrees/task-failed");
  old.write({ failed: "late" });
  await old.refused("STALE_EPOCH", "commit", "--all", "-m", "Late");
  expect((await lastAttempt(one, "failed")).session_id).not.toBe((await old.run("session", "id")).session_id);
});

test("a remote that takes only branches still carries the work", async ({ host, origin }) => {
  const hook = "#!/bin/sh\nwhile read old new ref; do case $ref in refs/heads/*) ;; *) exit 1;; esac; done\n";
  origin.write({ "hooks/pre-receive": hook }, 0o755);
  const [one, two] = [host(), host()];
  await one.join("one", "--team", origin.dir);
  await two.join("two", "--team", origin.dir);
  await one.run("init", "--git-hooks", "--agent", "codex");
  plan(one, { job: { retries: 0, verify: "grep -q two job" } });
  expect((await unfinished(one)).tasks[0].code).toBe("RETRY_BUDGET_SPENT");
  plan(two, { job: { retries: 1, verify: "grep -q two job", work: "echo two >> job" } });
  await two.run("run");
  expect([origin.git("show", `${REVIEW}:job`), origin.git("for-each-ref", "--format=%(refname:short)")]).toEqual([
    "job\ntwo",
    `${REVIEW}\nmain`,
  ]);
});

/** Leaves `job` accepted on `one`, and not landed. */
async function acceptWithoutLanding(one, two, origin) {
  plan(one, { job: {} });
  plan(two, { job: { work: "exit 1" } });
  origin.write({ "hooks/update": "#!/bin/sh\ncase $1 in refs/heads/main) [ -e open ];; esac\n" }, 0o755);
  const first = one.cli("run", "--land");
  await until(async () => (await one.run("queue", "--all")).entries.some(({ state }) => state === "failed"));
  process.kill(first.pid, "SIGINT");
  await first;
  origin.write({ open: "" });
}

test("accepted work that was discarded on its host is not landed by another", async ({ one, two, origin }) => {
  await acceptWithoutLanding(one, two, origin);
  const main = origin.git("rev-parse", "main");
  await one.run("session", "discard", "task/job");
  expect([(await unfinished(two, "--land")).tasks[0].code, origin.git("rev-parse", "main")]).toEqual([
    "TASK_NOT_READY",
    main,
  ]);
});

test("shared work is still found after a host failed to make a session for it", async ({ one, two, origin }) => {
  await acceptWithoutLanding(one, two, origin);
  two.hook("post-checkout", `mkdir '${two.top.path("once")}' 2>/dev/null && exit 1; true`);
  await unfinished(two, "--land");
  await two.run("run", "--land");
  expect(origin.git("show", "main:job")).toBe("job");
});

test("a host that loses a task while it checks the landing does not push it", async ({ one, origin }) => {
  const verify = `cd '${one.top.dir}'; touch checking; until [ -e go ]; do sleep 0.01; done`;
  plan(one, { job: {} }, { verify });
  const [main, store] = [origin.git("rev-parse", "main"), await one.openStore()];
  const running = one.cli("run", "--land");
  await until(() => one.top.exists("checking"));
  await store.write((tx) => tx.run("UPDATE offers SET taker = 'another', host = 'two'"));
  one.top.write({ go: "" });
  await until(async () => (await one.run("queue")).entries.length === 0);
  process.kill(running.pid, "SIGINT");
  await running;
  expect(origin.git("rev-parse", "main")).toBe(main);
});

test("a killed run's offer does not outlive a change to its task", async ({ one, origin }) => {
  plan(one, { job: { work: "touch $TOP/began; await never" } });
  const killed = one.cli("run");
  await until(() => one.top.exists("began"));
  process.kill(killed.pid, "SIGKILL");
  await killed;
  plan(one, { job: { scope: ["other"], retries: 0, work: "echo x > other" } });
  await one.run("run");
  expect(origin.git("show", `${REVIEW}:other`)).toBe("x");
});

test("a run says when no host takes its tasks", async ({ one }) => {
  plan(one, { job: {} });
  const running = one.start(["run", "--jobs", "0"]);
  await until(() => Object.values(running.output).join("").includes("hedgerow work --agent script"), 10_000);
  process.kill(running.pid, "SIGINT");
  expect((await running).status).not.toBe(0);
});

test("stopping another host's task does not claim to have seen its worker end", async ({ one, two }) => {
  for (const host of [one, two]) plan(host, { near: {}, far: {} });
  await one.run("task", "dispatch", "far");
  await two.run("task", "dispatch", "near");
  expect((await two.run("task", "stop", "far")).warnings).toEqual([expect.stringContaining("another host")]);
  expect((await two.run("task", "stop", "near")).warnings).toEqual([]);
});
