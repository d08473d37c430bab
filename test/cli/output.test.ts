import fs from "node:fs";
import { expect } from "vitest";
import { putOnPath, shell } from "../support/project.ts";
import { hangingPid, hangingScript, isRunning } from "../support/running.ts";
import { test, until } from "../support/world.ts";

test("a success is one JSON document on stdout", async ({ repo }) => {
  const { stdout, stderr, status, json } = await repo.cli("session", "create", "ann");
  expect({ status, stderr, lines: stdout.split("\n").length }).toEqual({ status: 0, stderr: "", lines: 2 });
  expect(json).toMatchObject({ ok: true, command: "session create", schema_version: 1, warnings: [], branch: "ann" });
});

test.for([
  [2, "UNKNOWN_COMMAND", ["stauts"]],
  [2, "MISSING_ARGUMENT", ["session"]],
  [2, "MISSING_ARGUMENT", ["--session", "ann"]],
  [2, "INVALID_ARGUMENT", ["--verison"]],
  [3, "NO_CURRENT_SESSION", ["checkpoint"]],
  [3, "NOT_GIT_REPOSITORY", ["-C", "..", "status"]],
  [3, "NOT_GIT_REPOSITORY", ["-C", "missing", "status"]],
])("exit %i with %s for %j, and a next step that runs", async ([exit, code, argv], { repo }) => {
  const { status, stderr, json } = await repo.cli(...argv);
  expect({ status, stderr, ...json }).toMatchObject({ status: exit, stderr: "", ok: false, code });
  const { next_actions, safe_actions } = json.details;
  expect(safe_actions).toEqual(next_actions.map(({ id }) => id));
  expect((await repo.cli(...next_actions[0].argv)).status).toBe(0);
});

test("exit 4 without Git, and exit 5 when checks find faults", async ({ repo }) => {
  const withoutGit = await repo.start(["status", "--json"], { env: { PATH: repo.top.dir } });
  expect([withoutGit.status, withoutGit.json.code]).toEqual([4, "GIT_SPAWN_FAILED"]);

  fs.rmSync((await repo.session("ann")).dir, { recursive: true });
  const { status, stdout, stderr } = await repo.start(["doctor"]);
  expect(status).toBe(5);
  expect(stdout).toContain("ann");
  expect(stderr).toContain("[DOCTOR_FAILED]");
});

test("a refusal goes to stderr, with a command that works from where the caller is", async ({ repo }) => {
  await repo.session("ann", "--claim", "src");
  const bob = await repo.session("bob");
  const { stdout, stderr } = await repo.top.start(["-C", bob.dir, "session", "claim", "src/a.ts"]);
  expect(stdout).toBe("");
  expect(stderr).toMatch(/^error: src\/a\.ts is held by ann.*\[RESOURCE_CLAIM_CONFLICT\]\n/);
  putOnPath(repo);
  expect(shell(repo.top, stderr.match(/hedgerow .*session claims.*/)[0])).toContain("exclusive-write");
});

test("colour is off in a pipe, can be forced, and yields to NO_COLOR", async ({ repo }) => {
  const isColoured = async (env) => (await repo.start(["--help"], { env })).stdout.includes("\u001b[");
  const settings = [{}, { FORCE_COLOR: "1" }, { FORCE_COLOR: "1", NO_COLOR: "1" }];
  expect(await Promise.all(settings.map(isColoured))).toEqual([false, true, false]);
});

test("a label cannot drive the terminal, and stays whole in JSON", async ({ repo }) => {
  const label = "a\u001b[2Jb\nc";
  await repo.session("ann", "--label", label);
  expect((await repo.start(["status"])).stdout).toContain("a\\u001b[2Jb\\nc");
  expect((await repo.cli("session", "show", "ann")).json.label).toBe(label);
});

test("large output reaches a slow reader whole, and a reader may leave early", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.run("session", "claim", ...Array.from({ length: 1000 }, (_, index) => `${"x".repeat(200)}${index}.ts`));
  putOnPath(repo);
  const slowly = (flags) => shell(ann, `set -o pipefail; hedgerow session claims ${flags} | (sleep 0.5; cat)`);
  expect(JSON.parse(slowly("--json")).claims).toHaveLength(1000);
  expect(slowly("").match(/x\d+\.ts/g)).toHaveLength(1000);
  for (const flags of ["--json", ""])
    expect(shell(ann, `set -o pipefail; hedgerow session claims ${flags} 2>&1 | head -c 5`)).toHaveLength(5);
});

test("a refusal keeps its exit status when nobody reads it", ({ repo }) => {
  putOnPath(repo);
  for (const flags of ["--json", ""])
    expect(shell(repo, `(sleep 0.2; hedgerow checkpoint ${flags} 2>&1) | true; echo "\${PIPESTATUS[0]}"`)).toBe("3\n");
});

test.skipIf(!fs.existsSync("/dev/full"))(
  "output that a full disk loses is no success (needs /dev/full)",
  ({ repo }) => {
    putOnPath(repo);
    for (const flags of ["--json", ""]) expect(shell(repo, `hedgerow status ${flags} >/dev/full; echo $?`)).toBe("3\n");
  },
);

test.for(["SIGINT", "SIGTERM"])("%s ends a hook, and undoes the create", async (signal, { repo }) => {
  repo.hook("post-checkout", hangingScript(repo));
  const create = repo.cli("session", "create", "ann");
  const sleeper = await hangingPid(repo);
  process.kill(create.pid, signal);

  expect(await create).toMatchObject({ status: 3, stderr: "", json: { code: "CANCELLED" } });
  expect(await isRunning(sleeper)).toBe(false);
  expect([repo.git("branch", "--list", "ann"), repo.top.exists("repo.worktrees/ann")]).toEqual(["", false]);
});

test("Ctrl-C is how following the log ends", async ({ repo }) => {
  await repo.session("ann");
  const log = repo.start(["log", "--follow"]);
  await until(() => log.output.stdout.includes("ann"));
  await repo.session("bob");
  await until(() => log.output.stdout.includes("bob"));
  process.kill(log.pid, "SIGINT");
  expect(await log).toMatchObject({ status: 0, stderr: "" });
});

test("-C works from a folder that is gone", ({ repo }) => {
  putOnPath(repo);
  const output = shell(repo.top, `mkdir gone; cd gone; rmdir ../gone; hedgerow -C '${repo.dir}' status --json`);
  expect(JSON.parse(output).ok).toBe(true);
});
