import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect } from "vitest";
import { test, until } from "../support/world.ts";

test("it runs in the worktree with the session's variables", async ({ repo }) => {
  repo.configure({ setup: "mkdir node_modules; env | grep ^HEDGEROW_ | sort > node_modules/env" });
  const ann = await repo.session("ann");
  const { env } = await ann.run("session", "env");
  expect(env).toMatchObject({
    HEDGEROW_SESSION_ID: ann.id,
    HEDGEROW_PORT: String(ann.record.port),
    HEDGEROW_WORKTREE: ann.dir,
  });
  expect(ann.read("node_modules/env")).toBe(
    Object.entries(env)
      .map(([name, value]) => `${name}=${value}\n`)
      .sort()
      .join(""),
  );
});

test("`session env` prints lines that a shell can evaluate", async ({ repo }) => {
  const ann = await repo.session("it's-$HOME;x");
  const { stdout } = await ann.start(["session", "env"]);
  expect(execFileSync("sh", ["-c", `${stdout}printf %s "$HEDGEROW_BRANCH"`], { encoding: "utf8" })).toBe(
    "it's-$HOME;x",
  );
});

test("after a failure the session stays, and `session setup` resumes", async ({ repo }) => {
  repo.configure({ setup: `echo installing; test -f '${repo.top.path("fixed")}'` });
  const { details } = await repo.refused("SETUP_FAILED", "session", "create", "ann");
  expect([details.output, fs.readFileSync(details.log_path, "utf8")]).toEqual(["installing", "installing\n"]);
  expect((await repo.run("status")).sessions).toMatchObject([
    { session_id: details.session_id, state: "active", condition: "setup failed" },
  ]);

  repo.top.write({ fixed: "" });
  expect(await repo.run(...details.next_actions[0].argv)).toMatchObject({ setup: "done" });
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`a hanging setup blocks nobody, and ${signal} ends all its processes`, async ({ repo }) => {
    repo.configure({
      setup: `test $HEDGEROW_BRANCH = bob || { sleep 600 & echo $! > '${repo.top.path("pid")}'; wait; }`,
    });
    const creating = repo.cli("session", "create", "ann");
    const pid = await until(() => repo.top.exists("pid") && repo.top.read("pid").trim());
    await repo.session("bob");
    await repo.run("session", "claim", "x", "--session", "ann");
    process.kill(creating.pid, signal);
    const { json } = await creating;
    if (signal === "SIGINT")
      expect(json).toMatchObject({ code: "CANCELLED", details: { safe_actions: ["resume-setup"] } });
    await until(() => !fs.existsSync(`/proc/${pid}/cwd`));
    expect((await repo.run("session", "show", "ann")).setup).toBe(signal === "SIGINT" ? "failed" : "pending");
  });
}
