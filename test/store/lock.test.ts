import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
import { sessionLock } from "../../src/ownership/locks.ts";
import { ifLockFree, withLock } from "../../src/store/lock.ts";
import { connect } from "../../src/store/sqlite.ts";
import { hangingPid, hangingScript } from "../support/running.ts";
import { test } from "../support/world.ts";

const lockIn = (repo) => ({ file: repo.top.path("locks/one"), what: "the test" });

/** Makes the clock that measures a stall run five times as fast: its limit then passes in three heartbeats. */
function hurry(factor = 5) {
  const spy = vi.spyOn(process, "uptime").mockImplementation(() => (performance.now() / 1000) * factor);
  onTestFinished(() => spy.mockRestore());
}

/** A real commit that holds its session's lock while its hook hangs. */
async function hangingCommit(repo) {
  const ann = await repo.session("ann");
  ann.write({ "src/b.ts": "new\n" });
  repo.hook("pre-commit", hangingScript(repo));
  const { pid } = ann.cli("commit", "--all", "-m", "change");
  await hangingPid(repo);
  return { pid, lock: sessionLock({ here: { commonDir: repo.path(".git") } }, ann.record) };
}

test("holders in one process take turns, and a throw frees the lock", async ({ repo }) => {
  const steps = [];
  const work = async () => {
    steps.push("in");
    await sleep(5);
    steps.push("out");
    throw new Error("no");
  };
  await Promise.allSettled([1, 2, 3].map(() => withLock(repo.context(repo.dir), lockIn(repo), work)));
  expect(steps).toEqual(["in", "out", "in", "out", "in", "out"]);
});

test("the kernel frees a killed holder's lock", async ({ repo }) => {
  const { pid, lock } = await hangingCommit(repo);
  expect(await ifLockFree(repo.context(repo.dir), lock, async () => "taken")).toBeUndefined();
  const waiter = withLock(repo.context(repo.dir), lock, async () => "taken");
  process.kill(pid, "SIGKILL");
  expect(await waiter).toBe("taken");
});

test("a slow holder is waited for past the limit, and a stopped one is named", async ({ repo }) => {
  const { pid, lock } = await hangingCommit(repo);
  hurry();
  const waiter = withLock(repo.context(repo.dir), lock, async () => {}).catch((refusal) => refusal);
  expect(await Promise.race([waiter, sleep(4000, "waiting")])).toBe("waiting");
  process.kill(pid, "SIGSTOP");
  expect(await waiter).toMatchObject({ code: "LOCK_CONTENTION", details: { holder_pid: pid } });
});

test("a stalled writer stops other writers, and no reader", async ({ repo }) => {
  const ann = await repo.session("ann");
  const stalled = connect(repo.path(".git/hedgerow/registry.db"));
  onTestFinished(() => stalled.close());
  stalled.exec("BEGIN IMMEDIATE");
  hurry(100);
  expect((await ann.run("session", "claims")).claims).toEqual([]);
  expect((await ann.refused("LOCK_CONTENTION", "session", "claim", "a.ts")).details.lock).toBe("the store");
});

test("a call under its own caller's lock is refused at once", async ({ repo }) => {
  const nested = withLock(repo.context(repo.dir), lockIn(repo), (ctx) => withLock(ctx, lockIn(repo), async () => {}));
  await expect(nested).rejects.toMatchObject({
    code: "LOCK_CONTENTION",
    message: expect.stringContaining("this very call"),
  });
});

test("Ctrl-C ends a wait", async ({ repo }) => {
  await withLock(repo.context(repo.dir), lockIn(repo), async () => {
    const waiter = withLock(repo.context(repo.dir), lockIn(repo), async () => {});
    repo.interrupt.abort();
    await expect(waiter).rejects.toMatchObject({ name: "AbortError" });
  });
});

test.for(["locks/one", "locks/one/inside"])(
  "a file at %s makes the lock unavailable, by name",
  async (file, { repo }) => {
    repo.top.write({ [file]: "not a database\n".repeat(100) });
    await expect(withLock(repo.context(repo.dir), lockIn(repo), async () => {})).rejects.toMatchObject({
      code: "STORE_UNAVAILABLE",
      details: { file: lockIn(repo).file },
    });
  },
);
