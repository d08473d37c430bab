import { execFileSync } from "node:child_process";
import { CLI } from "../scratch.ts";
import { BARE_NODE, type Scenario } from "./measure.ts";
import { type Created, makeRepository } from "./repository.ts";

/** The command does nothing, so all of the time is what launching adds. */
export const sandbox: Scenario = {
  name: "sandbox",
  rounds: 21,
  prepare(bench) {
    const main = makeRepository(bench, 200);
    const { worktree } = bench.hedgerow<Created>(main, "session", "create", "agent");
    const node = (...args: string[]): unknown =>
      execFileSync(process.execPath, args, { cwd: worktree, env: bench.env });
    return async () => {
      for (const policy of ["strict", "compatibility"]) {
        await bench.timeWork(BARE_NODE, () => node(`${bench.dir}/empty.cjs`));
        const run = (): unknown => node(CLI, "session", "run", "--runtime-policy", policy, "--", "sh", "-c", ":");
        await bench.timeWork(`session run, ${policy}`, run, BARE_NODE);
      }
    };
  },
};
