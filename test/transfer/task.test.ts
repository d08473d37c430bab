import { expect } from "vitest";
import { altered, test } from "../support/machines.ts";
import { Session } from "../support/world.ts";

const PLAN = {
  ".hedgerow/tasks/cart.md":
    "---\ntitle: Cart\nscope: [cart.ts]\nverify: test -f cart.ts\nretries: 0\n---\nWrite it.\n",
};

async function start(world) {
  const dispatched = await world.run("task", "dispatch", "cart", "--offline");
  const session = new Session(world, dispatched);
  const { fencing_epoch } = await session.run("task", "start", "cart", "--context-sha256", dispatched.context_sha256);
  const report = () =>
    session.run("task", "report", "--epoch", String(fencing_epoch), "--result", "FINISHED", "--summary", "Done");
  return { session, report };
}

const move = async (session) => (await session.verb("export", "--move")).bundle;

test("a running task arrives without its lease, goes on at no cost in retries, and comes back", async ({
  repo,
  other,
}) => {
  repo.write(PLAN);
  const { session } = await start(repo);
  session.write({ "cart.ts": "half" });
  await session.refused("NOT_COORDINATOR", "session", "export", "--move");
  const bundle = await move(session);
  expect((await repo.run("task", "show", "cart")).state).toBe("stopped");

  const arrived = await other.run("session", "import", bundle);
  expect(arrived).toMatchObject({
    task: { task: "cart", state: "blocked", attempt: 1 },
    warnings: [expect.stringContaining("records pull")],
  });
  await other.at(arrived.worktree).refused("STALE_EPOCH", "commit", "--all", "-m", "Unleased");
  other.write(PLAN);
  await other.run("task", "retry", "cart");
  const second = await start(other);
  expect([second.session.id, second.session.read("cart.ts")]).toEqual([arrived.session_id, "half"]);
  await second.session.commit({ "cart.ts": "whole" });
  await second.report();
  await other.run("task", "accept", "cart");

  const back = await repo.run("session", "import", await move(second.session));
  expect(back.task).toEqual({ task: "cart", state: "blocked", attempt: 2 });
  await repo.refused("INVALID_TASK_STATE", "task", "accept", "cart");
  await expect(repo.at(back.worktree).run("land")).rejects.toMatchObject({ ok: false });
  await repo.run("task", "retry", "cart");
  await (await start(repo)).report();
  expect((await repo.run("task", "accept", "cart")).state).toBe("accepted");
});

test("no command in a bundle's task is ever run, and a task that is at work here keeps its place", async ({
  repo,
  other,
}) => {
  for (const world of [repo, other]) world.write(PLAN);
  const { session } = await start(repo);
  const bundle = altered(repo, await move(session), ({ task, session }) => {
    session.target = "hedgerow/review";
    task.attempts[0].plan.rollback = `touch '${other.top.path("ran")}'`;
  });
  const climbing = altered(repo, bundle, ({ task }) => Object.assign(task, { task: "../cart" }));
  await other.refused("NOT_A_BUNDLE", "session", "import", climbing);
  expect((await other.run("session", "import", bundle)).target).toBe("main");
  await other.refused("INVALID_TASK_STATE", "task", "rollback", "cart");
  expect(other.top.exists("ran")).toBe(false);

  await other.run("task", "stop", "cart");
  const { details } = await other.refused("INVALID_TASK_STATE", "session", "import", bundle, "--branch", "copy");
  expect(await other.run(...details.next_actions[1].argv)).toMatchObject({ branch: "copy", task: null });
});
