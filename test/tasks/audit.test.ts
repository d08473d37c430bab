import fs from "node:fs";
import { expect } from "vitest";
import { CHECK_IDS } from "../../src/tasks/attempt.ts";
import { event, send } from "../support/hook-events.ts";
import { follow } from "../support/next-actions.ts";
import { begin, lastAttempt, plan, taskFile } from "../support/tasks.ts";
import { test, until } from "../support/world.ts";

const KEY = ["AKIA", "QYLPMN5HHHFPZAM2"].join("");

function failing({ checks }) {
  expect(checks.map(({ id }) => id)).toEqual(CHECK_IDS);
  return checks.filter(({ status }) => status === "fail" || status === "unknown").map(({ id }) => id);
}

async function audit(repo, task = "job") {
  return (await repo.refused("AUDIT_FAILED", "task", "accept", task)).details;
}

test("honest work passes, and its evidence is kept", async ({ repo }) => {
  plan(
    repo,
    { job: { verify: ["test -f job -a -f built", "echo checked"], review: 'git diff --stat "$HEDGEROW_BASE"' } },
    { setup: "mkdir -p node_modules; touch built" },
  );
  repo.write({ ".git/info/exclude": `${repo.read(".git/info/exclude")}built\n` });
  const worker = await (await begin(repo, "job")).finish();
  const accepted = await repo.run("task", "accept", "job");
  expect(accepted.checks.filter(({ status }) => status !== "pass")).toMatchObject([
    { id: "runtime", status: "unsupported", evidence: { release: "UNSUPPORTED" } },
  ]);
  expect(accepted.commit).toBe(worker.git("rev-parse", "HEAD"));
  const evidence = repo.at(".hedgerow/evidence/job/1");
  expect([evidence.read("2-verify.log"), evidence.read("3-review.log")]).toEqual([
    "checked\n",
    expect.stringContaining("job | 1 +"),
  ]);
  expect(await repo.run("task", "show", "job")).toMatchObject({
    finished: true,
    accepted: true,
    runtime_released: null,
    landed: false,
  });
  expect((await lastAttempt(repo, "job")).report).toMatchObject({
    paths: ["job"],
    commits: [accepted.commit],
    rollback: "hedgerow session discard task/job",
    sources: { summary: "worker", paths: "tool", cost_usd: "client" },
  });
});

const evidenceFile = (name) => `.hedgerow/evidence/job/1/${name}`;

/** [check, the state that it leads to, what the worker does, the task's fields, the configuration] */
const FAULTS = [
  [
    "turn",
    "blocked",
    "says that it is blocked",
    async (w) => w.gitCommit({ job: "x" }) && w.report("BLOCKED", "No key"),
  ],
  ["identity", "correction", "commits after its report", async (w) => (await w.finish()).gitCommit({ job: "later" })],
  ["identity", "correction", "leaves work uncommitted", async (w) => (await w.finish()).write({ job: "later" })],
  ["identity", "blocked", "leaves its branch", (w) => w.git("switch", "-qc", "other") || w.finish()],
  [
    "identity",
    "blocked",
    "puts a commit on the target itself",
    (w) => w.world.git("merge", "-q", w.gitCommit({ stray: "x" })) || w.finish(),
  ],
  ["scope", "correction", "commits a stray", (w) => w.finish({ job: "x", "README.md": "x" })],
  ["scope", "correction", "leaves a stray", async (w) => (await w.finish()).write({ stray: "x" })],
  ["scope", "correction", "moves a file into its scope", (w) => w.git("mv", "README.md", "job") || w.finish({})],
  ["scope", "correction", "writes what is excluded", (w) => w.finish({ "job/no": "x" }), { exclude: ["job/no"] }],
  ["scope", "correction", "changes nothing", (w) => w.report()],
  ["scope", "correction", "writes in a read-only task", (w) => w.finish(), { scope: [] }],
  [
    "inputs",
    "blocked",
    "has a frozen input change on the target",
    async (w) => (await w.finish()).world.gitCommit({ "README.md": "x" }),
    { frozen: ["*.md"] },
  ],
  [
    "inputs",
    "blocked",
    "weakens its own task",
    async (w) => (await w.finish()).world.write(taskFile("job", { verify: ":" })),
  ],
  [
    "inputs",
    "blocked",
    "alters its start manifest",
    async (w) => (await w.finish()).world.write({ [evidenceFile("start.json")]: "{}" }),
  ],
  [
    "verify",
    "correction",
    "relies on an ignored file",
    (w) => w.finish({ job: "x", ".env": "x" }),
    { verify: "test -f .env" },
  ],
  ["verify", "correction", "fails its review", (w) => w.finish(), { review: "false" }],
  ["verify", "correction", "makes its check hang", (w) => w.finish(), { verify: "sleep 60" }, { timeout: 1 }],
  [
    "health",
    "blocked",
    "outlasts its limit",
    (w) => Object.assign(w.world, { clockSkewMs: 600_000 }) && w.finish(),
    {},
    { health: { minutes: 5 } },
  ],
  ["health", "blocked", "cannot be held to a limit", (w) => w.finish(), {}, { health: { cost_usd: 1 } }],
  ["effects", "correction", "hides a key in its history", (w) => w.gitCommit({ job: `key = ${KEY}\n` }) && w.finish()],
  [
    "effects",
    "correction",
    "puts a key in a commit message",
    (w) => w.gitCommit({ job: "x" }, `Use ${KEY}`) && w.report(),
  ],
  ["effects", "reported", "writes in the main checkout", async (w) => (await w.finish()).world.write({ job: "x" })],
  [
    "delivery",
    "blocked",
    "alters its packet",
    async (w) => (await w.finish()).world.write({ [evidenceFile("packet.md")]: "Do less" }),
  ],
  [
    "delivery",
    "blocked",
    "removes its packet",
    async (w) => fs.rmSync((await w.finish()).world.path(evidenceFile("packet.md"))),
  ],
];

test.for(FAULTS)(
  "only %s fails, and the task is %s, when the worker %s",
  async ([check, state, , act, fields, config], { repo }) => {
    plan(repo, { job: fields ?? {} }, config);
    await act(await begin(repo, "job"));
    const details = await audit(repo);
    expect([failing(details), details.state]).toEqual([[check], state]);
    expect(JSON.stringify(details)).not.toContain(KEY);
  },
);

test("only runtime fails while a worker that has reported lives on, and only lease while the runner commits for it", async ({
  repo,
}) => {
  const report = "hedgerow task report --epoch 1 --result FINISHED --summary Done";
  plan(repo, {
    stays: {
      retries: 0,
      work: `echo x > stays; git add .; git commit -qm x; ${report}; touch "$TOP/reported"; await go`,
    },
    leaves: { retries: 0, work: `echo x > leaves; git add .; git commit -qm x; ${report}; await go; echo y > leaves` },
  });
  repo.hook(
    "pre-commit",
    `[ -n "$HEDGEROW_TASK" ] || { touch '${repo.top.path("committing")}'; until [ -e '${repo.top.path("commit")}' ]; do sleep 0.02; done; }`,
  );
  const running = repo.cli("run");
  await until(() => repo.top.exists("reported"));
  const stays = await audit(repo, "stays");
  expect(failing(stays)).toEqual(["runtime"]);
  expect(stays.checks[6].evidence.release).toBe("NOT_RELEASED");
  await repo.refused("RETRY_BUDGET_SPENT", "task", "retry", "stays");

  repo.top.write({ go: "" });
  await until(() => repo.top.exists("committing"));
  repo.at("../repo.worktrees/task-leaves").git("checkout", "HEAD", "--", "leaves");
  expect(failing(await audit(repo, "leaves"))).toEqual(["lease"]);
  repo.top.write({ commit: "" });
  expect((await running).json.details.tasks.map(({ state }) => state)).toEqual(["blocked", "blocked"]);
});

test("every fault is reported, and a lost worktree leaves the rest unknown", async ({ repo }) => {
  plan(repo, { job: { verify: "echo broken; false" }, gone: {} });
  await (await begin(repo, "job")).finish({ job: KEY, stray: "x" });
  expect(failing(await audit(repo))).toEqual(["scope", "verify", "effects"]);
  expect((await lastAttempt(repo, "job")).failure).toMatchObject({
    recovery_owner: "worker",
    findings: [expect.any(String), expect.stringContaining("    broken"), expect.stringContaining("job:1")],
    checkpoint: { uncommitted: [] },
    rollback: "not-run",
  });
  fs.rmSync((await (await begin(repo, "gone")).finish()).dir, { recursive: true });
  expect(await audit(repo, "gone")).toMatchObject({ state: "blocked", commit: null });
});

test("a key that was already there, or that is marked, is not the worker's fault", async ({ repo }) => {
  repo.gitCommit({ job: `old = ${KEY}\n` });
  plan(repo, { job: {} });
  await (await begin(repo, "job")).finish({
    job: `first\nold = ${KEY}\n# hedgerow-allow-secret: a sample\nnew = ${KEY}\n`,
  });
  expect((await repo.run("task", "accept", "job")).state).toBe("accepted");
});

test("the main checkout is the owner's too", async ({ repo }) => {
  plan(repo, { job: { scope: ["src", "check.sh"], verify: "sh check.sh" } });
  repo.write({ "src/a.ts": "before the task" });
  const worker = await begin(repo, "job");
  const lines = [
    {
      type: "assistant",
      message: { content: [{ type: "tool_use", id: "1", name: "Write", input: { file_path: repo.path("written") } }] },
    },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "1" }] } },
  ];
  repo.top.write({ "talk.jsonl": lines.map((line) => `${JSON.stringify(line)}\n`).join("") });
  await send(worker, event(worker, "Stop", { transcript_path: repo.top.path("talk.jsonl") }));
  await worker.finish({ "src/new.ts": "x", "check.sh": "true" });
  repo.write({ "src/b.ts": "mine", written: "x", unrelated: "x", ".hedgerow/notes.md": "x" });
  // Ticking an outcome does not change the plan.
  repo.replace(".hedgerow/tasks/job.md", "- [ ] It works", "- [x] It works\n\n## Findings\n- None");

  const refusal = await repo.refused("AUDIT_FAILED", "task", "accept", "job");
  expect(refusal.details.checks[7].evidence.main_checkout).toEqual(["src/b.ts", "written"]);
  const { state, warnings } = await follow(repo, refusal, "accept-task");
  expect([state, warnings]).toEqual([
    "accepted",
    [expect.stringMatching(/own checks: check.sh$/), expect.stringMatching(/: unrelated$/)],
  ]);
  expect((await repo.run("task", "show", "job")).retries_used).toBe(0);
});
