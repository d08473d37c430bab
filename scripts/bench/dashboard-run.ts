import fs from "node:fs";
import path from "node:path";
import type { LogResult } from "../../src/api/types.generated.ts";
import { makeDemoProject } from "../demo/project.ts";
import { shownAt, withDashboard } from "../page.ts";
import { writeFiles } from "../scratch.ts";
import type { Scenario } from "./measure.ts";
import { type Created, makeRepository } from "./repository.ts";

const ROUNDS = 5;
const FILE = "greeter/greet.cjs";

/** Each runs from the time in the event log, or of the edit, until the page holds the words. */
export const duringRun: Scenario = {
  name: "dashboard, during a run",
  rounds: ROUNDS,
  prepare(bench) {
    const source = makeRepository(bench, 1000).replace(/project$/, "source");
    fs.renameSync(path.join(bench.dir, "project"), source);
    const delays = new Map<string, number[]>();
    return async (round) => {
      const main = makeDemoProject({ ...bench, dir: fs.mkdtempSync(path.join(bench.dir, "round-")) }, source, 4000);
      const create = ["session", "create", "ann", "--target", "hedgerow/review"];
      await withDashboard(bench, main, async (page, { url }) => {
        await page.goto(url);
        const sights = {
          claim: shownAt(page, "#timeline", "task/greet claimed"),
          wait: shownAt(page, "#stuck", "waits for task/greet"),
          conflict: shownAt(page, "#conflicts", FILE),
          audit: shownAt(page, "#tasks", "failed its audit on verify"),
          landing: shownAt(page, "#queue .good", "landed"),
        };
        const run = bench.start(main, "run");
        await sights.claim;
        const { worktree } = await bench.start<Created>(main, ...create);
        const wait = bench.start(worktree, "session", "claim", FILE, "--wait");
        await shownAt(page, "#sessions", "edited files");
        await sights.wait;
        const edited = Date.now();
        writeFiles(worktree, { [FILE]: "ann\n" });
        await Promise.all([run, wait]);

        const { events } = bench.hedgerow<LogResult>(main, "log", "--after", "0", "--limit", "1000");
        const loggedAt = (kind: string, branch: string): number =>
          Date.parse(events.find((event) => event.kind === kind && event.branch === branch)?.at ?? "");
        const causes = {
          claim: loggedAt("claims.added", "task/greet"),
          wait: loggedAt("wait.started", "ann"),
          conflict: edited,
          audit: loggedAt("task.audited", "task/names"),
          landing: loggedAt("land.landed", "task/greet"),
        };
        for (const name of Object.keys(causes) as (keyof typeof causes)[])
          delays.set(name, [...(delays.get(name) ?? []), (await sights[name]) - causes[name]]);
      });
      if (round <= ROUNDS) return;
      for (const [name, all] of delays) {
        const sorted = all.toSorted((a, b) => a - b);
        console.log(`Until the page shows the ${name}: ${sorted[all.length >> 1]} ms, at worst ${sorted.at(-1)} ms`);
      }
    };
  },
};
