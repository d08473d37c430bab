import { expect } from "vitest";
import { judgeHealth } from "../../src/tasks/health/judge.ts";
import { event, send, told } from "../support/hook-events.ts";
import { begin, dispatch, lastAttempt, plan } from "../support/tasks.ts";
import { test } from "../support/world.ts";

const READING = { minutes: 10, compactions: 0, tokens: 900, cost_usd: "unsupported" };

test.for([
  [{}, {}, "HEALTHY"],
  [{}, { tokens: "unknown" }, "UNKNOWN"],
  [{}, { tokens: "unsupported" }, "UNSUPPORTED"],
  [{ minutes: 60, compactions: 0 }, {}, "HEALTHY"],
  [{ tokens: 1000 }, {}, "WARNING"],
  [{ tokens: 1000 }, { tokens: 1001 }, "ROTATE_REQUIRED"],
  [{ compactions: 0 }, { compactions: 1 }, "ROTATE_REQUIRED"],
  [{ tokens: 1000 }, { tokens: "unknown" }, "UNKNOWN"],
  [{ cost_usd: 1 }, {}, "UNSUPPORTED"],
  [{ cost_usd: 1, minutes: 5 }, {}, "ROTATE_REQUIRED"],
])("under %j, a reading with %j is %s", ([limits, reading, status]) => {
  expect(judgeHealth({ ...READING, ...reading }, limits).status).toBe(status);
});

function writeTranscript(repo, id, compactions) {
  const lines = [
    { type: "user", timestamp: new Date().toISOString() },
    ...Array(compactions).fill({ type: "system", subtype: "compact_boundary" }),
  ];
  const file = `home/.claude/projects/p/${id}.jsonl`;
  repo.top.write({ [file]: lines.map((line) => `${JSON.stringify(line)}\n`).join("") });
  return repo.top.path(file);
}

test("hooks feed the gate, and one approved successor goes on from a rotation", async ({ repo }) => {
  plan(repo, { job: {} }, { health: { compactions: 1 } });
  const worker = await begin(repo, "job");
  const transcript_path = writeTranscript(repo, "conversation", 2);
  await send(worker, event(worker, "Stop", { transcript_path }));
  expect(await told(send(worker, event(worker, "SessionStart", { source: "compact", transcript_path })))).toContain(
    "task rotate",
  );
  expect((await lastAttempt(repo, "job")).health.map(({ event, status }) => `${event} ${status}`)).toEqual([
    "START UNSUPPORTED",
    "MATERIAL_TRANSITION ROTATE_REQUIRED",
    "AFTER_COMPACTION ROTATE_REQUIRED",
  ]);
  expect(await worker.run("task", "health", "--event", "BEFORE_CLOSEOUT")).toMatchObject({
    task: "job",
    reading: { compactions: 2 },
  });

  const { handover_id, title, goal_file } = await worker.run("task", "rotate", "--note", "Half of it is in job");
  expect(title).toMatch(/^job \| started \d\d-\d\d$/);
  expect(JSON.parse(repo.at(goal_file).read(""))).toMatchObject({ task: "job", outcomes: ["It works"] });
  const approve = ["task", "takeover", handover_id, "--approve"];
  await worker.refused("STALE_EPOCH", ...worker.reportArgs());
  await worker.refused("NOT_COORDINATOR", ...approve);
  await repo.refused("ROTATION_REFUSED", "task", "takeover", handover_id);
  // The process that sent the events is this test's own, so it cannot really end.
  await repo.refused("LEASE_CONFLICT", ...approve);
  await (await repo.openStore()).write((tx) => tx.run("DELETE FROM agents"));
  worker.write({ job: "after the handoff" });
  expect((await repo.refused("ROTATION_REFUSED", ...approve)).message).toContain("has changed since");
  worker.git("clean", "-qf");
  const racers = await Promise.allSettled([1, 2, 3].map(() => repo.run(...approve)));
  expect(racers.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  expect((await dispatch(repo, "job")).record.packet).toContain("Half of it is in job");
});

test("a coordinator near its limit dispatches nothing, and is refused once it has a successor", async ({ repo }) => {
  plan(repo, { job: {}, next: {} }, { health: { compactions: 1, cost_usd: 9 } });
  const as = (id, compactions) => {
    repo.env.CLAUDE_CODE_SESSION_ID = id;
    writeTranscript(repo, id, compactions);
  };
  as("old", 0);
  await dispatch(repo, "job");
  as("old", 1);
  for (const argv of [["task", "dispatch", "next"], ["run"]]) await repo.refused("TASK_NOT_READY", ...argv);
  const approve = ["task", "takeover", (await repo.run("task", "rotate")).handover_id, "--approve"];
  expect((await repo.refused("ROTATION_REFUSED", ...approve)).message).toContain("cannot succeed itself");

  as("new", 0);
  expect((await repo.refused("ROTATION_REFUSED", ...approve)).message).toContain("still holds job");
  await repo.run("task", "revoke", "job");
  await repo.run(...approve);
  await dispatch(repo, "next");
  as("old", 1);
  await repo.refused("NOT_COORDINATOR", "task", "retry", "job");
});
