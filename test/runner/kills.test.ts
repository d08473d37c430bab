import { expect } from "vitest";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { IS_SOAK, killUntilThrough } from "../support/kill-steps.ts";
import { plan } from "../support/tasks.ts";
import { test } from "../support/world.ts";

test.for(IS_SOAK ? Object.keys(KILL_POINTS) : ["while git holds each ref lock"])(
  "a run that is killed %s is finished by the next, with no retry spent",
  { timeout: 1_200_000 },
  async (point, { repo }) => {
    const env = KILL_POINTS[point](repo);
    await killUntilThrough(5, async (step) => {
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
    await repo.run("doctor");
  },
);
