import { execSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFiles } from "../scratch.ts";
import { BARE_NODE, type Bench, type Scenario } from "./measure.ts";
import { type Created, makeRepository, sourceFile } from "./repository.ts";

const CHECK = "sleep 2";
const LANDINGS = 16;

function worktrees(bench: Bench, main: string, prefix: string, count: number): string[] {
  return Array.from(
    { length: count },
    (_, index) => bench.hedgerow<Created>(main, "session", "create", `${prefix}${index}`).worktree,
  );
}

export const mergeQueue: Scenario = {
  name: "merge queue",
  rounds: 1,
  prepare(bench) {
    const main = makeRepository(bench, 200);
    writeFiles(main, { "hedgerow.json": JSON.stringify({ verify: CHECK }) });
    return async (round) => {
      const folders = worktrees(bench, main, `round${round}-`, LANDINGS);
      for (const [index, folder] of folders.entries()) {
        writeFiles(folder, { [sourceFile(index)]: `round ${round}\n` });
        bench.hedgerow(folder, "commit", "--all", "-m", "Edit");
      }
      const inTurn = `${LANDINGS} checks of 2 s in turn`;
      // It has no cache to warm.
      if (round > 1) await bench.timeWork(inTurn, () => folders.map(() => execSync(CHECK)));
      await bench.timeWork(
        `${LANDINGS} landings at once`,
        () => Promise.all(folders.map((folder) => bench.start(folder, "land"))),
        inTurn,
      );
    };
  },
};

/** From the start of the releasing command to the end of the waiting one. */
export const waking: Scenario = {
  name: "waiting",
  rounds: 15,
  prepare(bench) {
    const main = makeRepository(bench, 200);
    const [holder = "", waiter = ""] = worktrees(bench, main, "agent", 2);
    return async (round) => {
      bench.time("session claim", holder, ["session", "claim", sourceFile(round)]);
      const waiting = bench.start(waiter, "session", "claim", sourceFile(round), "--wait");
      await sleep(400);

      await bench.timeWork(
        "release, until the waiter has exited",
        () => Promise.all([bench.start(holder, "session", "release", "--all", "--force"), waiting]),
        BARE_NODE,
      );
    };
  },
};

/** Each session has one commit and one uncommitted edit, and every fifth shares a file with its neighbour. */
export const fiftySessions: Scenario = {
  name: "50 sessions of 2,000 files",
  rounds: 7,
  prepare(bench) {
    const main = makeRepository(bench, 2000);
    const folders = worktrees(bench, main, "agent", 50);
    for (const [index, folder] of folders.entries()) {
      writeFiles(folder, { [sourceFile(index)]: "committed\n" });
      bench.git(folder, "commit", "--quiet", "--all", "-m", "Edit");
      writeFiles(folder, { [sourceFile(index % 5 === 0 ? index + 101 : index + 100)]: `edit ${index}\n` });
    }
    bench.git(main, "commit", "--quiet", "--allow-empty", "-m", "Move on");
    return async () => {
      const baseline = "git status in each";
      await bench.timeWork(baseline, () => folders.map((folder) => bench.git(folder, "status")));
      bench.time("status", main, ["status"], baseline);
      bench.time("forecast", main, ["forecast"], baseline);
    };
  },
};
