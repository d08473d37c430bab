import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { listProcesses } from "../../src/host/processes.ts";
import { IS_SOAK } from "./kill-steps.ts";
import { until } from "./world.ts";

const PRELOAD = path.join(import.meta.dirname, "die-at-write.cjs");

/** What stands in for the Nth git call. `$PPID` is the CLI, which leads its own process group. */
const AT_GIT_CALL = {
  "with its children, before a git call": "kill -9 -$PPID",
  "with its children, after a git call": '"$GIT" "$@"; kill -9 -$PPID',
  "alone, and its git call goes on to the end": 'kill -9 $PPID; "$GIT" "$@" >/dev/null 2>&1; touch "$STEPS/done"; exit',
  "alone, and its git call is still to come":
    'kill -9 $PPID; touch "$STEPS/done"; until [ -e "$STEPS/go" ]; do sleep 0.05; done; "$GIT" "$@"; exit',
};

export const AT_WRITE = "around a write to the store";
export const DEATHS = [...Object.keys(AT_GIT_CALL), AT_WRITE];

/**
 * Kills a command at its first step, then at its second, and so on until it gets through. `story` is given
 * `kill(folder, argv)` each time, and `wake()`, which lets a waiting orphan go on. Returns the number of kills.
 */
export async function atEveryStep(repo, death, story, stride = 1) {
  repo.wrapGit(`if [ -n "$STEPS" ]; then
    step=1; until mkdir "$STEPS/$step" 2>/dev/null; do step=$((step + 1)); done
    if [ $step = "$DIE_AT_CALL" ]; then echo $$ > "$STEPS/pid"; ${AT_GIT_CALL[death] ?? ":"}; fi
  fi`);
  for (let step = 1; ; step += IS_SOAK ? 1 : stride) {
    const steps = repo.top.at(`steps-${step}`);
    steps.write({ ".keep": "" });
    const env =
      death === AT_WRITE
        ? { NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`, DIE_AT_WRITE: String(step) }
        : { STEPS: steps.dir, DIE_AT_CALL: String(step) };
    let killed;
    const kill = async (folder, argv, moreEnv) => {
      const { signal, status, stderr } = await folder.start(argv, { env: { ...env, ...moreEnv } });
      killed = signal === "SIGKILL";
      if (!killed && status !== 0) throw new Error(stderr);
      if (killed && death.startsWith("alone")) await until(() => steps.exists("done"));
    };
    const wake = async () => {
      steps.write({ go: "" });
      if (steps.exists("pid")) await until(async () => (await listProcesses([Number(steps.read("pid"))])).length === 0);
    };
    await story({ step, kill, wake });
    if (!killed) return step - 1;
  }
}

export async function expectNothingToRepair(repo) {
  const files = fs.readdirSync(repo.path(".git"), { recursive: true });
  expect(files.filter((name) => /\.lock$|index-backup/.test(name))).toEqual([]);
  expect(repo.git("for-each-ref", "refs/hedgerow/fetch")).toBe("");
  await repo.run("doctor");
}
