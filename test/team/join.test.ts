import { execFileSync } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { expect, inject, onTestFinished } from "vitest";
import { AT_WRITE, atEveryStep } from "../support/deaths.ts";
import { denial, edit } from "../support/hook-events.ts";
import { follow } from "../support/next-actions.ts";
import { freePort, PASSWORD } from "../support/postgres.ts";
import { hasBubblewrap } from "../support/sandboxed.ts";
import { begin, plan } from "../support/tasks.ts";
import { test } from "../support/team.ts";

const resources = async (host) => (await host.run("session", "claims")).claims.map(({ resource }) => resource).sort();

test("a clone brings its state, and racing clones find one team", async ({ host }) => {
  const hosts = [host(), host(), host()];
  const ann = await hosts[0].session("ann", "--claim", "src/");
  const gone = await hosts[0].session("gone");
  await gone.verb("discard");
  await hosts[0].run("reserve", "db");
  const joined = await Promise.all(hosts.map((each, place) => each.join(`h${place}`)));
  expect(new Set(joined.map(({ team }) => team)).size).toBe(1);
  expect(joined[0].moved).toMatchObject({ sessions: 2, claims: 1 });
  expect((await hosts[0].join("h0")).idempotent).toBe(true);

  expect((await hosts[1].run("team", "status")).hosts.find(({ host }) => host === "h0")).toMatchObject({
    sessions: 1,
    claims: 1,
    current: false,
  });
  expect((await hosts[1].run("log")).events.map(({ kind }) => kind)).toContain("claims.added");
  expect((await hosts[1].run("reserve", "db")).number).toBe(2);
  await ann.commit({ "src/a.ts": "after joining" });
  await gone.verb("restore");
  await hosts[0].run("doctor");
});

test("a join that would break the team's rules moves nothing, and the clone goes on alone", async ({ one, host }) => {
  await one.session("ann", "--claim", "src/");
  plan(one, { job: {} });
  await one.run("task", "stop", "job");
  const late = host();
  plan(late, { job: {} });
  const worker = await begin(late, "job");
  const [twin, rival] = [
    await late.session("ann"),
    await late.session("bob", "--claim", "src/a.ts", "--claim", "README.md"),
  ];
  const mends = {
    LOCK_CONTENTION: () => worker.report(),
    BRANCH_ALREADY_EXISTS: () => twin.verb("close"),
    RESOURCE_CLAIM_CONFLICT: (refusal) => follow(late, refusal, "release"),
  };
  for (const [code, mend] of Object.entries(mends)) {
    const refusal = await late.join("late").catch((error) => error);
    expect([refusal.code, await resources(one)]).toEqual([code, ["src"]]);
    delete late.env.HEDGEROW_DATABASE_URL;
    await mend(refusal);
  }
  await expect(late.join("one")).rejects.toMatchObject({ code: "EXISTS" });
  await follow(late, await late.join("late").catch((error) => error), "leave-tasks");
  expect(await resources(one)).toEqual(["README.md", "job", "src"]);
  await rival.commit({ "README.md": "mine" });
});

test("a join that is killed at any step has moved all or nothing, and never leaves two stores in use", async ({
  one,
  host,
}) => {
  const counts = new Set();
  await atEveryStep(
    one,
    AT_WRITE,
    async ({ kill, step }) => {
      const late = host();
      const names = [`a${step}`, `b${step}`];
      await late.session(`s${step}`, ...names.flatMap((name) => ["--claim", name]));
      const arrived = async () => (await resources(one)).filter((name) => names.includes(name)).length;
      late.env.HEDGEROW_DATABASE_URL = one.env.HEDGEROW_DATABASE_URL;
      await kill(late, ["team", "join"]);
      counts.add(await arrived());
      delete late.env.HEDGEROW_DATABASE_URL;
      if (await arrived()) await late.refused("STORE_UNAVAILABLE", "status");
      await late.join(`h${step}`);
      expect(await arrived()).toBe(2);
    },
    7,
  );
  expect([...counts].sort()).toEqual([0, 2]);
});

test("without its database a clone refuses, and says nothing of the password", async ({ one, host }) => {
  const ann = await one.session("ann");
  const url = inject("databaseUrl");
  const silent = net.createServer(() => {}).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const at = (port) => url.replace(/:\d+\//, `:${port}/`);
  const faults = {
    "needs HEDGEROW_DATABASE_URL": "",
    ECONNREFUSED: at(await freePort()),
    timeout: at(silent.address().port),
    "password authentication failed": url.replace(PASSWORD, `${PASSWORD}x`),
    "Percent-encode": url.replace(PASSWORD, `12/${PASSWORD}`),
    "does not hold the team": url.replace(/postgres$/, "template1"),
  };
  for (const [cause, faulty] of Object.entries(faults)) {
    const { status, json, stdout, stderr } = await ann.start(["session", "claim", "a", "--json"], {
      env: { HEDGEROW_DATABASE_URL: faulty },
    });
    expect([status, json.code, json.message, stderr]).toEqual([
      4,
      "STORE_UNAVAILABLE",
      expect.stringContaining(cause),
      "",
    ]);
    expect(stdout).not.toContain(PASSWORD);
  }
  one.env.HEDGEROW_DATABASE_URL = "";
  expect((await denial(edit(ann, "a"))).code).toBe("STORE_UNAVAILABLE");

  const outsider = host();
  outsider.env.HEDGEROW_DATABASE_URL = url;
  await follow(outsider, await outsider.refused("STORE_UNAVAILABLE", "session", "create"), "join-team");
});

test.skipIf(!hasBubblewrap)(
  "no program that Hedgerow starts gets the URL, yet each can call it (needs bubblewrap)",
  async ({ one }) => {
    const probe = (name) => `env > "${one.top.path("seen-")}${name}"`;
    const hedgerow = one.context("").launcher.join(" ");
    plan(
      one,
      { job: { verify: probe("verify"), work: `${probe("worker")}; echo x > job; hedgerow commit --all -m Mine` } },
      { setup: `${probe("setup")}; ${hedgerow} session list` },
    );
    await one.run("init", "--git-hooks", "--agent", "codex");
    one.hook("post-commit", probe("hook"));
    await one.run("run");
    for (const name of ["setup", "worker", "hook", "verify"])
      expect(one.top.read(`seen-${name}`)).toMatch(/HEDGEROW_DATABASE_RELAY/);

    const ann = await one.session("ann");
    const { json } = await ann.cli(
      "session",
      "run",
      "--runtime-policy",
      "compatibility",
      "--json",
      "--",
      "sh",
      "-c",
      "env; hedgerow session claim inside",
    );
    expect([json.exit_code, json.stdout.includes("HEDGEROW_DATABASE"), await resources(one)]).toEqual([
      0,
      false,
      ["inside"],
    ]);
    await ann.refused("INVALID_ARGUMENT", "session", "run", "--env", "HEDGEROW_DATABASE_URL", "--", "env");
    expect(() => execFileSync("grep", ["-rq", PASSWORD, one.top.dir])).toThrow();
    expect(JSON.stringify(await one.run("log", "--limit", "1000"))).not.toContain(PASSWORD);
  },
);
