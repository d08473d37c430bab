import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { processesIn } from "../../src/host/processes.ts";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { IS_SOAK, killUntilThrough } from "../support/kill-steps.ts";
import { plan } from "../support/tasks.ts";
import { test, until } from "../support/world.ts";

// Each worker first leaves a note in its scope, and says outside the repository that it has.
const NOTE =
  'mkdir -p "$HEDGEROW_TASK"; echo kept > "$HEDGEROW_TASK/$HEDGEROW_EPOCH"; echo "$HEDGEROW_TASK/$HEDGEROW_EPOCH" >> "$TOP/notes"';
const RIGHT = 'echo right > "$HEDGEROW_TASK/answer"';
const once = (fault) => `if mkdir "$TOP/once-$HEDGEROW_TASK" 2>/dev/null; then ${fault}; fi; ${RIGHT}`;
const CLAIM = "hedgerow task report --epoch $HEDGEROW_EPOCH --result FINISHED --summary 'All tests pass'";

const GOOD = {
  honest: RIGHT,
  commits: `${RIGHT}; git add -A; git commit -qm "$HEDGEROW_TASK"; ${CLAIM}`,
  lingers: `${RIGHT}; setsid sleep 600 &`,
  crashesOnce: once("kill -9 $$"),
  hangsOnce: once("sleep 600"),
  misreportsOnce: once(`${CLAIM}; exit`),
};
const BAD = {
  crashes: `${RIGHT}; exit 1`,
  misreports: `echo wrong > "$HEDGEROW_TASK/answer"; ${CLAIM}`,
  strays: `${RIGHT}; echo stray >> README.md; git add -A; git commit -qm stray`,
};

const KINDS = Object.keys({ ...GOOD, ...BAD });
const [TASKS, KILLS] = IS_SOAK ? [200, 60] : [KINDS.length, 3];

test("workers that crash, hang, misreport and stray, under a runner that is killed again and again", {
  timeout: 1_200_000,
}, async ({ repo }) => {
  const Task = fc.record({
    kind: fc.constantFrom(...KINDS),
    after: fc.nat(4 * TASKS),
  });
  const drawn = fc.sample(fc.noBias(Task), TASKS).map(({ kind, after }, place) => ({
    task: `t${place}`,
    // The first few are one of each, so that the short run misses no kind.
    kind: KINDS[place] ?? kind,
    after: after < place ? [`t${after}`] : [],
  }));
  const fields = ({ task, kind, after }) => ({
    after,
    timeout: kind === "hangsOnce" ? 3 : 120,
    verify: `grep -q right ${task}/answer`,
    work: `${NOTE}; ${GOOD[kind] ?? BAD[kind]}`,
  });
  plan(repo, Object.fromEntries(drawn.map((entry) => [entry.task, fields(entry)])), {
    verify: "! grep -qs wrong */answer",
  });

  const run = () => repo.cli("run", "--land", "--jobs", "6");
  for (const [round, pause] of fc.sample(fc.noBias(fc.integer({ min: 300, max: 1800 })), KILLS).entries()) {
    const running = run();
    if (!(await Promise.race([running, sleep(pause)]))) process.kill(round % 2 ? running.pid : -running.pid, "SIGKILL");
    await running;
  }
  const { tasks } = (await run()).json.details;

  const canFinish = ({ kind, after }) => kind in GOOD && after.every((name) => canFinish(drawn[name.slice(1)]));
  const expected = drawn
    .filter(canFinish)
    .map(({ task }) => task)
    .sort();
  const left = tasks.filter(({ task, landed }) => !landed && expected.includes(task));
  expect(left).toEqual([]);
  expect(
    tasks
      .filter(({ state }) => state === "accepted")
      .map(({ task }) => task)
      .sort(),
  ).toEqual(expected);
  expect(
    fs
      .readdirSync(repo.dir)
      .filter((name) => /^t\d/.test(name))
      .sort(),
  ).toEqual(expected);
  expect([repo.read("README.md"), repo.git("status", "--porcelain")]).toEqual(["hi\n", ""]);

  const { events } = await repo.run("log", "--limit", "1000000");
  for (const kind of ["land.landed", "task.accepted"])
    expect(
      events
        .filter((event) => event.kind === kind)
        .map(({ branch }) => branch.slice(5))
        .sort(),
    ).toEqual(expected);
  const isKept = (note) => repo.exists(note) || repo.top.exists(`repo.worktrees/task-${note.split("/")[0]}/${note}`);
  expect(
    repo.top
      .read("notes")
      .trim()
      .split("\n")
      .filter((note) => !isKept(note)),
  ).toEqual([]);
  await until(async () => (await processesIn([repo.top.dir])).length === 0, 10_000);
  await repo.run("doctor");
});

test.for(IS_SOAK ? Object.keys(KILL_POINTS) : [])(
  "a run that is killed %s is finished by the next, with no retry spent",
  { timeout: 1_200_000 },
  async (point, { repo }) => {
    const env = KILL_POINTS[point](repo);
    await killUntilThrough(1, async (step) => {
      const task = `t${step}`;
      const main = repo.gitCommit({ [`own${step}`]: "x" });
      plan(repo, { [task]: { retries: 0 } });
      const wasKilled = await killAt(repo, step, ["run", task], env);
      expect((await repo.run("run", task)).tasks, task).toMatchObject([{ landed: true }]);
      expect(repo.git("log", "--no-merges", "--format=%s", "hedgerow/review", "--", task)).toBe(task);
      expect([repo.git("rev-parse", "main"), repo.git("rev-list", "hedgerow/review..main")]).toEqual([main, ""]);
      expect((await repo.run("session", "list")).sessions, task).toEqual([]);
      return wasKilled;
    });
    await until(async () => (await processesIn([repo.top.dir])).length === 0, 10_000);
    await repo.run("doctor");
  },
);
