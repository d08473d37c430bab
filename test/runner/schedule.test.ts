import fc from "fast-check";
import { expect, test } from "vitest";
import { openBudget } from "../../src/runner/budget.ts";
import { schedule } from "../../src/runner/schedule.ts";

const Task = fc.record({
  after: fc.uniqueArray(fc.nat(11), { maxLength: 2 }),
  scope: fc.nat(7),
  agains: fc.nat(2),
  fails: fc.nat(5).map((roll) => roll === 0),
});

test("in any order of events: jobs are not exceeded, overlaps run in turn, and a failure holds up only its dependants", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(Task, { maxLength: 12 }),
      fc.integer({ min: 1, max: 4 }),
      fc.scheduler(),
      async (tasks, jobs, events) => {
        const graph = new Map(
          tasks.map(({ after }, place) => [`${place}`, after.filter((other) => other < place).map(String)]),
        );
        const [working, underWay, done, turns] = [new Set(), new Set(), new Set(), new Map()];
        const clash = (a, b) => tasks[a].scope === tasks[b].scope;
        const turn = async (task, freeSlot) => {
          expect(graph.get(task).filter((first) => !done.has(first))).toEqual([]);
          expect([...underWay].filter((other) => other !== task && clash(task, other))).toEqual([]);
          expect(working.add(task).size).toBeLessThanOrEqual(jobs);
          underWay.add(task);
          turns.set(task, (turns.get(task) ?? 0) + 1);
          await events.schedule(Promise.resolve());
          working.delete(task);
          freeSlot();
          await events.schedule(Promise.resolve());
          if (turns.get(task) <= tasks[task].agains) return "again";
          underWay.delete(task);
          if (tasks[task].fails) return "left";
          done.add(task);
          return "done";
        };
        await events.waitFor(schedule({ graph, jobs, signal: new AbortController().signal, clash, turn }));
        const canFinish = (task) => !tasks[task].fails && graph.get(task).every(canFinish);
        expect([...done].sort()).toEqual([...graph.keys()].filter(canFinish).sort());
      },
    ),
    { numRuns: 200 },
  ));

test("the longest chain starts first, a freed slot is refilled at once, and a held task gets another turn", async () => {
  const graph = new Map(Object.entries({ held: [], short: [], long: [], last: ["long"] }));
  const started = [];
  let releaseLong;
  const turn = async (task, freeSlot) => {
    started.push(task);
    freeSlot();
    if (task === "long") await new Promise((resolve) => (releaseLong = resolve));
    if (task === "short") setTimeout(releaseLong);
    return task === "held" && !started.includes("last") ? "held" : "done";
  };
  await schedule({ graph, jobs: 1, signal: new AbortController().signal, clash: () => false, turn });
  expect([started.slice(0, 3), started.at(-1)]).toEqual([["long", "held", "short"], "held"]);
});

test("tasks that stay held are not tried again at every ending, and are tried after the last", async () => {
  const chain = Array.from({ length: 200 }, (_, place) => [`${place}`, place > 0 ? [`${place - 1}`] : []]);
  const started = [];
  const turn = async (task) => {
    started.push(task);
    if (task === "held") return "held";
    await new Promise(setImmediate);
    return "done";
  };
  await schedule({
    graph: new Map([...chain, ["held", []]]),
    jobs: 2,
    signal: new AbortController().signal,
    clash: () => false,
    turn,
  });
  expect([started.length - chain.length, started.at(-1)]).toEqual([9, "held"]);
});

test("workers are never granted more than is left, and an unknown cost counts in full", () => {
  const budget = openBudget(9);
  const grants = [1, 2, 3].map(() => budget.grant(3));
  expect([...grants, budget.grant(4)]).toEqual([3, 3, 3, undefined]);
  budget.settle(3, 1);
  budget.settle(3, "unknown");
  expect(budget.grant(2)).toBe(2);
});
