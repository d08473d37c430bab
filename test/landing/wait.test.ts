import fc from "fast-check";
import { expect } from "vitest";
import { blockersOf, findDeadlock } from "../../src/claims/wait-order.ts";
import { test, until } from "../support/world.ts";

const wait = (session, ...resources) => session.run("session", "claim", ...resources, "--wait");
const release = (session) => session.run("session", "release", "--all", "--force");
const waits = (repo, count) => until(async () => (await repo.run("status")).waits.length === count);
const holders = async (repo) =>
  (await repo.run("session", "claims")).claims.map(({ branch, resource }) => `${branch} ${resource}`).sort();

test("waiters are served in order, at the release itself", async ({ repo }) => {
  const [ann, bob, cy, di] = await repo.sessions("ann", "bob", "cy", "di");
  await ann.claim("x.ts");
  const { details } = await bob.refused("RESOURCE_CLAIM_CONFLICT", "session", "claim", "x.ts");
  const first = bob.run(...details.next_actions[0].argv);
  await waits(repo, 1);
  const second = wait(cy, "*.ts");
  await waits(repo, 2);
  expect((await repo.run("status")).waits).toMatchObject([
    { branch: "bob", waiting_for: ["ann"] },
    { branch: "cy", waiting_for: ["ann", "bob"] },
  ]);

  await release(ann);
  expect((await di.refused("RESOURCE_CLAIM_CONFLICT", "session", "claim", "x.ts")).details.owner_branch).toBe("bob");
  expect((await first).added).toMatchObject([{ resource: "x.ts" }]);
  await bob.verb("close");
  await second;
  expect(await holders(repo)).toEqual(["cy *.ts"]);
});

test("it takes all its resources at once, and a later waiter does not overtake it", async ({ repo }) => {
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  await ann.claim("x");
  const both = wait(bob, "x", "y");
  await waits(repo, 1);
  expect(
    (await cy.refused("CLAIM_WAIT_TIMEOUT", "session", "claim", "y", "--wait", "--timeout", "0.1")).details.waiting_for,
  ).toEqual(["bob"]);
  expect(await holders(repo)).toEqual(["ann x"]);
  // Bob waits for Ann, so queueing Ann behind Bob would stop both.
  await wait(ann, "y");
  await release(ann);
  await both;
  expect(await holders(repo)).toEqual(["bob x", "bob y"]);
});

test("a circle of three is named to the one who closes it", async ({ repo }) => {
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  for (const session of [ann, bob, cy]) await session.claim(session.branch);
  const waiting = [wait(ann, "bob"), wait(bob, "cy")];
  await waits(repo, 2);
  const { details } = await cy.refused("CLAIM_DEADLOCK", "session", "claim", "ann", "--wait");
  expect(details.cycle.map(({ branch }) => branch)).toEqual(["cy", "ann", "bob"]);
  await release(cy);
  await waiting[1];
  await release(bob);
  await waiting[0];
});

test("a waiter that is killed, interrupted or closed leaves the queue", async ({ repo }) => {
  const [ann, bob, cy, di, ed] = await repo.sessions("ann", "bob", "cy", "di", "ed");
  await ann.claim("x");
  const doomed = [bob, cy, di].map((session) =>
    repo.cli("session", "claim", "x", "y", "--wait", "--session", session.id),
  );
  await waits(repo, 3);
  const behind = wait(ed, "y");
  await waits(repo, 4);
  process.kill(doomed[1].pid, "SIGINT");
  await di.verb("close");
  expect((await Promise.all(doomed.slice(1))).map(({ json }) => json.code)).toEqual([
    "CANCELLED",
    "SESSION_NOT_ACTIVE",
  ]);
  process.kill(doomed[0].pid, "SIGKILL");
  await behind;
  await release(ann);
  expect(await holders(repo)).toEqual(["ed y"]);
});

test("a handoff moves claims past the queue, whole or not at all", async ({ repo }) => {
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  await ann.run("session", "claim", "x.ts", "src", "src/b.ts");
  const waiting = wait(cy, "x.ts");
  await waits(repo, 1);
  await ann.refused("RESOURCE_CLAIM_CONFLICT", "session", "handoff", "--to", "bob", "x.ts", "src/b.ts");
  await ann.refused("CLAIM_NOT_FOUND", "session", "handoff", "--to", "bob", "x.ts", "other.ts");

  const handoff = ["session", "handoff", "--to", "bob", "--resource", "x.ts", "--note", "yours now"];
  expect(await ann.run(...handoff)).toMatchObject({ moved: [{ resource: "x.ts", session_id: bob.id }] });
  expect(await ann.run(...handoff)).toMatchObject({ idempotent: true });
  expect(await holders(repo)).toEqual(["ann src", "ann src/b.ts", "bob x.ts"]);
  expect((await repo.run("log", "--session", "bob")).events.at(-1).data).toMatchObject({
    from: "ann",
    note: "yours now",
  });
  await release(bob);
  await waiting;
});

test("the queue's own order never makes a circle, and a reported circle is real", () => {
  const session = fc.constantFrom("a", "b", "c", "d", "e");
  const requests = fc.array(
    fc.record({
      session,
      holders: fc.uniqueArray(session, { maxLength: 2 }),
      picks: fc.array(fc.boolean(), { minLength: 6, maxLength: 6 }),
    }),
    { maxLength: 6 },
  );
  const hasCircle = (edges) => {
    let live = edges;
    for (let size = -1; size !== live.length; )
      [size, live] = [live.length, live.filter(([, to]) => live.some(([from]) => from === to))];
    return live.length > 0;
  };
  fc.assert(
    fc.property(requests, (all) => {
      const positions = all.map(({ session, holders, picks }, index) => ({
        session,
        holders: holders.filter((other) => other !== session),
        earlier: all
          .slice(0, index)
          .flatMap((other, at) => (picks[at] && other.session !== session ? other.session : [])),
      }));
      const hard = positions.flatMap(({ session, holders }) => holders.map((holder) => [session, holder]));
      const deadlock = findDeadlock(positions);
      expect(deadlock !== undefined).toBe(hasCircle(hard));
      for (const [at, from] of deadlock?.cycle.entries() ?? [])
        expect(hard).toContainEqual([from, deadlock.cycle[(at + 1) % deadlock.cycle.length]]);
      const edges = blockersOf(positions).flatMap((blockers, index) =>
        blockers.map((to) => [positions[index].session, to]),
      );
      expect(hasCircle(edges)).toBe(hasCircle(hard));
    }),
    { numRuns: 2000 },
  );
});
