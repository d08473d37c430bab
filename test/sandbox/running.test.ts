import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect } from "vitest";
import { SAY_READY, startBubblewrap } from "../../src/sandbox/bubblewrap.ts";
import { ASK_ABI } from "../../src/sandbox/landlock.ts";
import { planMounts } from "../../src/sandbox/mounts.ts";
import { probeHost } from "../../src/sandbox/probe.ts";
import { hasBubblewrap, inside, succeeded, test, untilNoProcessIn } from "../support/sandboxed.ts";
import { until } from "../support/world.ts";

describe.skipIf(!hasBubblewrap)("session run (needs bubblewrap)", () => {
  test("arguments, input, output and the status pass through", async ({ ann }) => {
    const words = ["--json=no", "--help", "", "a b", "$HOME", "--", "-C"];
    const program =
      "console.error(JSON.stringify(process.argv.slice(1))); process.exitCode = 7; process.stdin.pipe(process.stdout)";
    const input = "x".repeat(1_000_000);
    const { status, stdout, stderr } = await ann.start(
      ["session", "exec", "--", "node", "-e", program, "--", ...words],
      { input },
    );
    expect([status, stdout === input, JSON.parse(stderr)]).toEqual([7, true, words]);
  });

  test("--json gives the tails and the signal", async ({ ann }) => {
    const { status, stderr, json } = await inside(ann, ["sh", "-c", "printf %100000s end; echo bad >&2; kill $$"]);
    expect([status, stderr, json.stdout.length]).toEqual([143, "", 65_536]);
    expect(json).toMatchObject({
      exit_code: 143,
      signal: "SIGTERM",
      stdout: expect.stringMatching(/end$/),
      stderr: "bad\n",
    });
  });

  test("each signal reaches the command, which decides", async ({ ann }) => {
    const signals = ["SIGINT", "SIGINT", "SIGQUIT", "SIGHUP", "SIGUSR1", "SIGUSR2"];
    const program = `for (const signal of new Set(${JSON.stringify(signals)})) process.on(signal, () => console.log(signal));
      process.on("SIGTERM", () => process.exit(5)); setInterval(() => {}, 1000); console.log("ready")`;
    const running = ann.start(["session", "run", "--", "node", "-e", program]);
    for (const [index, signal] of [...signals, "SIGTERM"].entries()) {
      await until(() => running.output.stdout.split("\n").length === index + 2);
      process.kill(running.pid, signal);
    }
    expect(await running).toMatchObject({ status: 5, stdout: `ready\n${signals.join("\n")}\n`, stderr: "" });
  });

  test("a real `npm test` runs, claims and commits", async ({ repo }) => {
    repo.gitCommit({
      "package.json": JSON.stringify({
        scripts: {
          test: "node --test --test-reporter=tap",
          posttest: "hedgerow session claim out && git add out && git commit -qm tested",
        },
      }),
      "sum.test.js": `require("node:test")("writes", () => require("node:fs").writeFileSync("out", "2"));`,
    });
    const ann = await repo.session("ann");
    expect((await succeeded(inside(ann, ["npm", "test"], ["--network", "none"]))).stdout).toContain("# pass 1");
    expect(ann.git("show", "HEAD:out")).toBe("2");
  });

  test("when the work that overlaps the mounting fails, nothing starts and its error is raised", async ({ ann }) => {
    const host = await probeHost({ env: ann.world.env, cwd: ann.dir });
    const start = (meanwhile, bwrap = host.bwrap) => {
      const mounts = planMounts({ runtime: [], own: [], secret: [] });
      const launch = { mounts, env: {}, cwd: "/", argv: [], streams: ["ignore", "ignore", "ignore"], hostCwd: ann.dir };
      return startBubblewrap({ ...launch, host: { ...host, bwrap }, meanwhile }, [...SAY_READY, ...ASK_ABI]);
    };
    expect((await start(() => sleep(50)).ended).started).toBe(true);
    const { child, ended } = start(() => sleep(50).then(() => Promise.reject(new Error("No room"))));
    await expect(ended).rejects.toThrow("No room");
    expect(child.stdio[3].bytesRead).toBe(0);
    await untilNoProcessIn(ann);
    await expect(start(async () => {}, ann.path("missing")).ended).rejects.toThrow("ENOENT");
  });

  test("the session must pass guard", async ({ ann }) => {
    ann.git("switch", "-q", "--detach");
    await ann.refused("DETACHED_HEAD", "session", "run", "--", "sh", "-c", ": > ran");
    expect(ann.exists("ran")).toBe(false);
  });
});
