import { expect } from "vitest";
import { listProcesses } from "../../src/host/processes.ts";
import { connect } from "../support/mcp.ts";
import { follow } from "../support/next-actions.ts";
import { hasBubblewrap } from "../support/sandboxed.ts";
import { begin, byTask, lastAttempt, plan, taskFile, unfinished } from "../support/tasks.ts";
import { test, until } from "../support/world.ts";

const REVIEW = "hedgerow/review";
const report = (result) => `hedgerow task report --epoch $HEDGEROW_EPOCH --result ${result} --summary "Said so"`;
const sleepers = async (seconds) => (await listProcesses()).filter(({ command }) => command === `sleep ${seconds}`);

test("work waits on the review branch, which takes the target in, until --land", async ({ repo }) => {
  plan(repo, {
    base: {},
    top: { after: ["base"], work: "cat base README.md > top" },
    read: { scope: [], work: "true" },
    idea: { scope: undefined },
  });
  expect(await repo.run("run", "--dry-run")).toMatchObject({
    tasks: [{ task: "base" }, { task: "read" }, { task: "top" }],
    warnings: [expect.stringContaining("idea")],
  });
  expect([repo.exists(".git/hedgerow/registry.db"), repo.git("branch", "--list", REVIEW)]).toEqual([false, ""]);

  expect(await repo.run("run", "base")).toMatchObject({
    branch: REVIEW,
    awaits_review: true,
    tasks: [{ task: "base", landed: true }],
  });
  const main = repo.gitCommit({ "README.md": "new\n" });
  await repo.run("run");
  expect([repo.git("show", `${REVIEW}:top`), repo.git("rev-parse", "main")]).toEqual(["base\nnew", main]);

  const { tasks } = await repo.run("run", "--land");
  expect([repo.read("top"), byTask(tasks, "attempts")]).toEqual(["base\nnew\n", { base: 1, read: 1, top: 1 }]);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a review branch that was squashed in counts as landed, and one that was thrown away does not", async ({
  repo,
}) => {
  plan(repo, { kept: {}, top: { after: ["kept"] } });
  await repo.run("run", "kept");
  repo.git("merge", "-q", "--squash", REVIEW);
  repo.gitCommit({}, "Squash");
  repo.git("branch", "-qD", REVIEW);
  await repo.run("run");
  repo.git("branch", "-qD", REVIEW);
  const details = await unfinished(repo);
  expect(byTask(details.tasks, "landed")).toEqual({ kept: true, top: false });
  await follow(repo, { details }, "reopen-task");
  expect(byTask((await repo.run("run")).tasks, "attempts")).toEqual({ kept: 1, top: 2 });
});

test("a review branch that was squashed in and kept does not conflict with later edits, and is never the target", async ({
  repo,
}) => {
  plan(repo, { job: {} });
  repo.git("branch", "hedgerow");
  await repo.refused("BRANCH_ALREADY_EXISTS", "run");
  repo.git("branch", "-qD", "hedgerow");
  await repo.run("run");
  repo.git("merge", "-q", "--squash", REVIEW);
  repo.gitCommit({}, "Squash");
  repo.gitCommit({ job: "edited since" });
  expect((await repo.run("run")).awaits_review).toBe(false);
  expect(repo.git("diff", `main...${REVIEW}`)).toBe("");
  repo.git("switch", "-q", REVIEW);
  await repo.refused("INVALID_BASE_REF", "run", "--land");
});

test("what setup writes is neither a worker's stray nor its work", async ({ repo }) => {
  const changeReadmeOnce = `cd "$HEDGEROW_REPOSITORY" && { grep -q new README.md || { echo new > README.md; git commit -qam New; }; }`;
  plan(
    repo,
    {
      job: {
        verify: "test -f built && grep -q 2 job",
        work: `test -f built && echo $HEDGEROW_EPOCH > job && ${changeReadmeOnce}`,
      },
      read: { scope: [], work: "true" },
      idle: { scope: ["built"], retries: 0, work: "true" },
    },
    { setup: "echo x > built; echo locked > README.md" },
  );
  const { tasks } = await unfinished(repo, "--land");
  expect(byTask(tasks, "reason")).toEqual({
    job: null,
    read: null,
    idle: expect.stringContaining("Nothing was changed"),
  });
  expect([repo.git("diff", "--name-only", "main^!"), (await repo.run("session", "list")).sessions.length]).toEqual([
    "job",
    1,
  ]);
});

test("a committed stray can be put back while a neighbour holds its path", async ({ repo }) => {
  const stray = "echo x | tee job README.md; git add .; git commit -qm Both";
  plan(repo, { job: { work: `if [ -f job ]; then echo hi > README.md; else ${stray}; fi` } });
  await (await repo.session("ann")).claim("README.md");
  expect((await repo.run("run", "--land")).tasks).toMatchObject([{ attempts: 2, landed: true }]);
  expect(repo.git("log", "--format=%s", "--", "job", "README.md")).toBe("job\nstart");
});

test("a conflict between the review branch and the target is left to resolve, and a red target stops nothing", async ({
  repo,
}) => {
  plan(repo, { job: {} }, { verify: "test ! -f red" });
  await repo.run("run");
  repo.gitCommit({ job: "mine\n", red: "" });
  const refusal = await repo.refused("LAND_CONFLICT", "run");
  await expect(follow(repo, refusal, "sync-resolve")).rejects.toMatchObject({ code: "SYNC_CONFLICT" });
  repo.at("../repo.worktrees/hedgerow-courier").gitCommit({ job: "both\n" });
  await repo.run("run");
  expect(repo.git("show", `${REVIEW}:job`)).toBe("both");
  await repo.refused("VERIFY_FAILED", "run", "--land");
  expect(repo.read("job")).toBe("mine\n");
});

test("a retry gets the findings, and resolves the conflict that stopped its landing", async ({ repo }) => {
  plan(repo, { job: { work: "grep -q '<<<' job && echo both > job" } });
  await (await begin(repo, "job")).finish();
  await repo.run("task", "accept", "job");
  repo.gitCommit({ job: "theirs\n" });
  expect((await repo.run("run", "--land")).tasks).toMatchObject([{ attempts: 2, landed: true }]);
  expect([repo.read("job"), repo.top.read("packet-job")]).toEqual([
    "both\n",
    expect.stringMatching(/conflicts with main.*## Conflicts/s),
  ]);
});

test("each way to fail is left over with its reason and one next step, and holds up only its dependants", async ({
  repo,
}) => {
  plan(repo, {
    crash: { scope: ["shared"], work: "echo half > shared; echo out of memory >&2; exit 3" },
    hang: { retries: 0, timeout: 0.3, work: "trap '' TERM; sleep 7001" },
    asks: { work: report("OWNER_DECISION_REQUIRED") },
    later: { after: ["crash"] },
    overlaps: { scope: ["shared"], work: "echo whole > shared" },
    reports: {
      work: `echo x > reports; ${report("FINISHED")}; setsid sleep 7001 & env -i setsid sleep 7001 & touch "$(git rev-parse --git-dir)/index.lock"`,
    },
    climbs: { retries: 0, work: `echo x > climbs; cd "$HEDGEROW_REPOSITORY"; hedgerow task stop asks` },
    claimed: {},
  });
  await (await repo.session("ann")).claim("claimed");
  const { tasks, next_actions } = await unfinished(repo, "--land");
  expect(byTask(tasks, "reason")).toEqual({
    crash: expect.stringMatching(/same way twice.*status 3: out of memory/),
    hang: expect.stringMatching(/No retries.*within 0.3 s/),
    asks: "turn: OWNER_DECISION_REQUIRED: Said so",
    later: "It waits for crash",
    overlaps: null,
    reports: null,
    climbs: expect.stringContaining("status 3"),
    claimed: expect.stringContaining("held by ann"),
  });
  expect(repo.read(".hedgerow/evidence/climbs/1/stderr.log")).toContain("NOT_COORDINATOR");
  expect(next_actions.map(({ argv }) => argv)).toEqual(
    tasks.flatMap(({ next_action }) => (next_action ? [next_action.argv] : [])),
  );
  expect((await repo.run("task", "show", "later")).waiting_for).toEqual(["crash"]);
  expect([repo.read("shared"), repo.git("show", "task/crash:shared"), await sleepers(7001)]).toEqual([
    "whole\n",
    "half",
    [],
  ]);
});

test.for(["SIGINT", "SIGKILL"])(
  "after %s the work is kept, no worker is left, and the next run goes on at no cost",
  async (signal, { repo }) => {
    plan(repo, {
      done: {},
      job: {
        after: ["done"],
        retries: 0,
        verify: "grep -q one job",
        work: `[ -f job ] && exit; echo one > job; setsid sleep 7002 & touch "$TOP/began"; await never`,
      },
    });
    const running = repo.cli("run");
    await until(() => repo.top.exists("began"));
    expect((await repo.refused("COORDINATOR_BUSY", "run")).details.pid).toBe(running.pid);
    process.kill(running.pid, signal);
    const { json } = await running;
    if (signal === "SIGINT")
      expect([byTask(json.details.tasks), await sleepers(7002)]).toEqual([{ done: "accepted", job: "queued" }, []]);
    expect(byTask((await repo.run("run")).tasks, "attempts")).toEqual({ done: 1, job: 2 });
    expect([repo.git("show", `${REVIEW}:job`), await sleepers(7002)]).toEqual(["one", []]);
  },
);

test("stop ends a live worker, and a task whose file changes during the run is not started", async ({ repo }) => {
  plan(repo, { job: { work: 'touch "$TOP/began"; sleep 7003' }, later: {} });
  const running = unfinished(repo, "--jobs", "1");
  await until(() => repo.top.exists("began"));
  repo.write(taskFile("later", { verify: ":" }));
  await repo.run("task", "stop", "job");
  expect(await sleepers(7003)).toEqual([]);
  expect((await running).tasks).toMatchObject([
    { state: "stopped", attempts: 1 },
    { attempts: 0, reason: expect.stringContaining("has changed") },
  ]);
});

test("work that was reported by hand is audited, and moves no target and brings no other branch along", async ({
  repo,
}) => {
  plan(repo, { job: {}, port: {} });
  await (await begin(repo, "job")).finish();
  repo.git("switch", "-qc", "release");
  repo.gitCommit({ version: "1" });
  repo.git("switch", "-q", "main");
  await (await begin(repo, "port", "--target", "release")).finish();
  const details = await unfinished(repo);
  expect([repo.exists("job"), repo.git("diff", "--name-only", "main", REVIEW)]).toEqual([false, "job"]);
  expect((await follow(repo, { details }, "land")).target).toBe("release");
});

test.for(["approve", "automatic"])(
  "a worker past its limit is replaced, where rotation is %s",
  async (rotation, { repo }) => {
    plan(
      repo,
      { job: { work: "[ -f job ] && exit; echo half > job; echo Halfway; sleep 7004" } },
      { health: { minutes: 0.025, rotation } },
    );
    if (rotation === "approve") await follow(repo, { details: await unfinished(repo) }, "take-over");
    expect((await repo.run("run")).tasks).toMatchObject([{ attempts: 2, landed: true }]);
    expect(repo.top.read("packet-job")).toMatch(/Handoff from the last worker.*Halfway/s);
  },
);

test("a missing agent, or a cost that cannot be enforced, is refused before any work", async ({ repo }) => {
  await repo.refused("NO_BOARD", "run");
  plan(
    repo,
    { job: {}, other: { agent: "gone" } },
    { agents: { a: { command: ["true"] }, gone: { command: ["no-such-program"] } } },
  );
  await repo.refused("MISSING_ARGUMENT", "run");
  await repo.refused("AGENT_NOT_FOUND", "run", "--agent", "a");
  await repo.refused("INVALID_ARGUMENT", "run", "job", "--agent", "a", "--max-cost", "5");
  await repo.refused("NO_MATCH", "run", "jbo");
  expect(repo.exists(".git/hedgerow/registry.db")).toBe(false);
});

test("a name that reads as an option still gets next steps that run, and a commit that fails says why", async ({
  repo,
}) => {
  plan(repo, { "-x": { retries: 0 } });
  repo.hook("pre-commit", "echo lint says no; exit 1");
  const details = await unfinished(repo);
  expect(details.tasks[0].reason).toContain("lint says no");
  expect((await follow(repo, { details }, "show-task")).task).toBe("-x");
});

test("the verbs are MCP tools", async ({ repo }) => {
  plan(repo, { job: {} });
  const { call } = await connect(repo, "--tools", "all");
  const { worktree: cwd, context_sha256 } = await call("task_dispatch", { task: "job" });
  const { fencing_epoch: epoch } = await call("task_start", { cwd, context_sha256 });
  repo.at(cwd).gitCommit({ job: "x" });
  await call("task_report", { cwd, epoch, result: "FINISHED", summary: "Done" });
  expect((await call("task_accept", { cwd, task: "job" })).code).toBe("NOT_COORDINATOR");
  expect((await call("run", {})).tasks).toMatchObject([{ landed: true }]);
});

test.skipIf(!hasBubblewrap)(
  "sandboxed workers, and their checks, see only their own (needs bubblewrap)",
  async ({ repo }) => {
    const confined = `test ! -e '${repo.path("README.md")}'`;
    const work = `${confined} && grep -q "Task $HEDGEROW_TASK" && echo x > $HEDGEROW_TASK && [ $HEDGEROW_TASK = leaves ] && exit
    git add . && git commit -qm Inside && ! hedgerow task revoke leaves && ${report("FINISHED")}`;
    plan(repo, { leaves: { verify: confined }, reports: {} }, { agents: { script: { command: ["sh", "-c", work] } } });
    expect(byTask((await repo.run("run", "--sandbox", "--land")).tasks, "attempts")).toEqual({ leaves: 1, reports: 1 });
    expect(repo.git("log", "--no-merges", "--format=%s").split("\n").sort()).toEqual(["Inside", "leaves", "start"]);
    expect((await lastAttempt(repo, "reports")).report.sources.result).toBe("worker");
  },
);

test("a worker cannot start another agent", async ({ repo }) => {
  plan(repo, { job: { work: "hedgerow start helper --agent script 2> job; true" } });
  await repo.run("run", "--land");
  expect(repo.read("job")).toContain("NOT_COORDINATOR");
  expect(repo.git("branch", "--list", "helper")).toBe("");
});
