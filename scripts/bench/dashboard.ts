import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { shownAt, withDashboard } from "../page.ts";
import { writeFiles } from "../scratch.ts";
import { duringRun } from "./dashboard-run.ts";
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

const busyRepository: Scenario = {
  name: "dashboard, 200 sessions and 5,000 claims",
  rounds: ROUNDS,
  prepare(bench) {
    const main = makeRepository(bench, SESSIONS * 5);
    const [first = "", second = ""] = openSessions(bench, main);
    return async (round) => {
      await bench.timeWork(BASELINE, () => ["status", "forecast"].map((name) => bench.hedgerow(main, name)));
      await withDashboard(bench, main, async (page, server) => {
        const time = (name: string, work: () => Promise<unknown>): Promise<void> =>
          bench.timeWork(name, work, BASELINE);
        await time("first paint", () =>
          page.goto(server.url, { waitUntil: "commit" }).then(() => shownAt(page, "#sessions header", "5000 claims")),
        );
        await time("then the first forecast", () => shownAt(page, "#conflicts", "merges cleanly"));
        await sleep(3000);
        writeFiles(second, { [sourceFile(0)]: "changed here too\n" });
        await time("an edit shows as a conflict", () => shownAt(page, "#conflicts", sourceFile(0)));
        bench.git(second, "checkout", "--", sourceFile(0));
        await shownAt(page, "#conflicts", "merges cleanly");
        bench.hedgerow(first, "session", "claim", "extra.ts");
        await time("a claim shows", () => shownAt(page, "#sessions header", "5001 claims"));
        bench.hedgerow(first, "session", "release", "extra.ts", "--force");

        if (round < ROUNDS + 1) return;
        await sleep(3000);
        const before = cpuSeconds(server.pid);
        await sleep(IDLE_SECONDS * 1000);
        const share = (100 * (cpuSeconds(server.pid) - before)) / IDLE_SECONDS;
        console.log(
          `Idle for ${IDLE_SECONDS} s, the dashboard's server and its Git used ${share.toFixed(2)}% of a core`,
        );
      });
    };
  },
};

export const dashboardScenarios: Scenario[] = [busyRepository, duringRun];
