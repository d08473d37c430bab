import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { launchChromium, startDashboard } from "../page.ts";
import { writeFiles } from "../scratch.ts";
import type { Bench, Scenario } from "./measure.ts";
import { type Created, makeRepository, sourceFile } from "./repository.ts";

const [SESSIONS, CLAIMS_EACH, ROUNDS] = [200, 25, 5];
const IDLE_SECONDS = 180;
const BASELINE = "status and forecast";

/** Linux counts in hundredths of a second. Children that have ended, such as Git, are included. */
function cpuSeconds(pid: number | undefined): number {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

function openSessions(bench: Bench, main: string): string[] {
  return Array.from({ length: SESSIONS }, (_, index) => {
    const { worktree } = bench.hedgerow<Created>(main, "session", "create", `agent-${index}`);
    // Most claims are on files that are yet to be written, which keeps 200 checkouts small.
    const claims = Array.from({ length: CLAIMS_EACH }, (_, at) =>
      sourceFile(index * 5 + (at % 5)).replace(".ts", at < 5 ? ".ts" : `-${at}.ts`),
    );
    bench.hedgerow(worktree, "session", "claim", ...claims);
    writeFiles(worktree, { [sourceFile(index * 5)]: `changed by ${index}\n` });
    return worktree;
  });
}

const shows = (page: Page, selector: string, text: string): Promise<unknown> =>
  page.waitForFunction(
    ([where = "", what = ""]) => document.querySelector(where)?.textContent.includes(what),
    [selector, text],
  );

const busyRepository: Scenario = {
  name: "dashboard, 200 sessions and 5,000 claims",
  rounds: ROUNDS,
  prepare(bench) {
    const main = makeRepository(bench, SESSIONS * 5);
    const [first = "", second = ""] = openSessions(bench, main);
    return async (round) => {
      await bench.timeWork(BASELINE, () => ["status", "forecast"].map((name) => bench.hedgerow(main, name)));
      const [browser, { url, server }] = await Promise.all([launchChromium(bench), startDashboard(bench, main)]);
      try {
        const page = await browser.newPage();
        const time = (name: string, work: () => Promise<unknown>): Promise<void> =>
          bench.timeWork(name, work, BASELINE);
        await time("first paint", () =>
          page.goto(url, { waitUntil: "commit" }).then(() => shows(page, "#sessions header", "5000 claims")),
        );
        await time("then the first forecast", () => shows(page, "#conflicts", "merges cleanly"));
        await sleep(3000);
        writeFiles(second, { [sourceFile(0)]: "changed here too\n" });
        await time("an edit shows as a conflict", () => shows(page, "#conflicts", sourceFile(0)));
        bench.git(second, "checkout", "--", sourceFile(0));
        await shows(page, "#conflicts", "merges cleanly");
        bench.hedgerow(first, "session", "claim", "extra.ts");
        await time("a claim shows", () => shows(page, "#sessions header", "5001 claims"));
        bench.hedgerow(first, "session", "release", "extra.ts");

        if (round < ROUNDS + 1) return;
        await sleep(3000);
        const before = cpuSeconds(server.pid);
        await sleep(IDLE_SECONDS * 1000);
        const share = (100 * (cpuSeconds(server.pid) - before)) / IDLE_SECONDS;
        console.log(
          `Idle for ${IDLE_SECONDS} s, the dashboard's server and its Git used ${share.toFixed(2)}% of a core`,
        );
      } finally {
        server.kill();
        await Promise.all([once(server, "exit"), browser.close()]);
      }
    };
  },
};

export const dashboardScenarios: Scenario[] = [busyRepository];
