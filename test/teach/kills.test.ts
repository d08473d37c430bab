import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { killUntilThrough } from "../support/kill-steps.ts";
import { contentsOf } from "../support/records.ts";
import { test } from "../support/world.ts";
import { course, lesson, TEACH } from "./course.ts";

const NODE_OPTIONS = `--require ${JSON.stringify(path.join(import.meta.dirname, "../support/die-at-file-step.cjs"))}`;
const OPEN = ["teach", "open", "git", "--subject", "a", "--starting-point", "b", "--success", "c"];

test.for([
  ["open", OPEN, () => {}],
  ["nav", ["teach", "nav"], (repo) => course(repo, { "lessons/0001-a.html": lesson("<h1>A</h1>") })],
])("after a kill, %s leaves each file old or new, and a rerun finishes", async ([, argv, prepare], { repo }) => {
  const files = (skipped) => (repo.exists(TEACH) ? contentsOf(repo.path(TEACH), skipped) : {});
  prepare(repo);
  const before = files();
  await repo.run(...argv);
  const after = files();
  await killUntilThrough(3, async (step) => {
    fs.rmSync(repo.path(TEACH), { recursive: true });
    prepare(repo);
    const { signal } = await repo.start(argv, { env: { NODE_OPTIONS, DIE_AT: String(step) } });
    for (const [name, bytes] of Object.entries(files(/draft/))) expect([before[name], after[name]]).toContain(bytes);
    await repo.run(...argv).catch(({ code }) => expect(code).toBe("EXISTS"));
    expect(files()).toEqual(after);
    return signal === "SIGKILL";
  });
});
