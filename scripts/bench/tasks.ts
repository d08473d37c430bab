import { setTimeout as sleep } from "node:timers/promises";
import { writeFiles } from "../scratch.ts";
import type { Bench, Scenario } from "./measure.ts";
import { makeRepository } from "./repository.ts";

const [TASKS, JOBS, SECONDS] = [40, 8, 5];

function writePlan(main: string, count: number, after: (place: number) => string[]): void {
  const files = Array.from({ length: count }, (_, place) => [
    `.hedgerow/tasks/task-${place}.md`,
    `---\ntitle: Task ${place}\nscope: [task-${place}]\nafter: [${after(place)}]\nverify: test -s task-${place}\n---\nWrite the file.\n\n## Outcomes\n- [ ] It is there\n`,
  ]);
  writeFiles(main, Object.fromEntries(files));
}

const wholePlan: Scenario = {
  name: `${TASKS} tasks of ${SECONDS} s on ${JOBS} jobs`,
  rounds: 1,
  isWarm: true,
  prepare(bench: Bench) {
    const main = makeRepository(bench, 200);
    const command = ["sh", "-c", `sleep ${SECONDS}; echo done > "$HEDGEROW_TASK"`];
    writeFiles(main, { "hedgerow.json": JSON.stringify({ agents: { script: { command } } }) });
    writePlan(main, TASKS, () => []);
    return async () => {
      const ideal = "the ideal schedule";
      await Promise.all([
        bench.timeWork(ideal, () => sleep((TASKS / JOBS) * SECONDS * 1000)),
        bench.timeWork("run", () => bench.start(main, "run", "--jobs", String(JOBS)), ideal),
      ]);
    };
  },
};

function readyAmong(count: number): Scenario {
  return {
    name: `${count.toLocaleString("en")} tasks`,
    rounds: 9,
    prepare(bench: Bench) {
      const main = makeRepository(bench, 200);
      writePlan(main, count, (place) => (place % 2 ? [`task-${place >> 1}`] : []));
      bench.hedgerow(main, "task", "dispatch", "task-0");
      return () => void bench.time("task ready", main, ["task", "ready"]);
    },
  };
}

export const tasksScenarios: Scenario[] = [wholePlan, readyAmong(1000), readyAmong(10_000)];
