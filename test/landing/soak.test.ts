import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { test } from "../support/world.ts";

// `npm run soak` runs the full size.
const [AGENTS, CHANGES] = process.env.SOAK === "full" ? [32, 5] : [6, 2];
const FILES = ["one.txt", "two.txt", "three.txt", "four.txt", "five.txt", "six.txt"];

/** For each command, when to kill it, in units of that command's usual time. Null lets it be. */
const kills = fc.array(
  fc.option(fc.record({ after: fc.integer({ min: 20, max: 110 }), group: fc.boolean() }), { freq: 2 }),
  { minLength: 12, maxLength: 12 },
);
const change = fc.record({
  files: fc.shuffledSubarray(FILES, { minLength: 1, maxLength: 2 }),
  squash: fc.boolean(),
  brokenAtFirst: fc.integer({ min: 0, max: 4 }).map((roll) => roll === 0),
  kills,
});

test(`${AGENTS} agents land ${CHANGES} contested changes each, under random kills`, { timeout: 1_800_000 }, async ({
  repo,
}) => {
  repo.write({ ...Object.fromEntries(FILES.map((file) => [file, ""])), "CHANGELOG.md": "" });
  repo.configure({
    verify: `! grep -q BROKEN *.txt && echo $HEDGEROW_COMMIT >> '${repo.top.path("passed")}'`,
    shared: { "CHANGELOG.md": { merge: "union" } },
  });
  const start = repo.git("rev-parse", "main");
  const plans = fc
    .sample(fc.noBias(change), AGENTS * CHANGES)
    .map((plan, index) => ({ ...plan, name: `change-${index}` }));
  const usualMs = {};
  let killed = 0;

  /** Repeats a command until one run of it ends by itself. */
  async function survive(plan, ...argv) {
    const verb = argv.slice(0, argv[0] === "session" ? 2 : 1).join(" ");
    for (;;) {
      const [kill, began] = [plan.kills.pop(), Date.now()];
      const running = (verb === "commit" ? plan.folder : repo).cli(...argv);
      if (kill && !(await Promise.race([running, sleep(((usualMs[verb] ?? 400) * kill.after) / 100)]))) {
        try {
          process.kill(kill.group ? -running.pid : running.pid, "SIGKILL");
        } catch {
          // It ended first.
        }
      }
      const { json } = await running;
      if (json) {
        usualMs[verb] = Math.min(Date.now() - began, 5000);
        return json;
      }
      killed++;
    }
  }

  async function commitLine(plan, line) {
    for (const file of plan.files)
      plan.folder.write({ [file]: `${line}\n${plan.folder.read(file).replace(/^BROKEN\n/, "")}` });
    expect([undefined, "COMMIT_EMPTY_DIFF"]).toContain(
      (await survive(plan, "commit", "--all-claimed", "-m", line)).code,
    );
  }

  async function carryOut(plan) {
    const { name } = plan;
    // Another process may be undoing the killed create at this very moment.
    let session = {};
    while (session.state !== "active") {
      expect([undefined, "BRANCH_ALREADY_EXISTS"]).toContain((await survive(plan, "session", "create", name)).code);
      session = (await repo.cli("session", "show", name)).json;
    }
    plan.folder = repo.at(session.worktree);
    expect(await survive(plan, "session", "claim", ...plan.files, "--wait", "--sync", "--session", name)).toMatchObject(
      { ok: true, stale_paths: [] },
    );
    plan.folder.write({ "CHANGELOG.md": `${plan.folder.read("CHANGELOG.md")}${name}\n` });
    const land = () => survive(plan, "land", name, ...(plan.squash ? ["--squash"] : []));
    if (plan.brokenAtFirst) {
      await commitLine(plan, "BROKEN");
      expect(await land()).toMatchObject({ code: "VERIFY_FAILED" });
    }
    await commitLine(plan, name);
    const landed = await land();
    expect(landed, landed.message).toMatchObject({ ok: true, closed: true, warnings: [] });
  }

  await Promise.all(
    Array.from({ length: AGENTS }, async (_, agent) => {
      for (const plan of plans.slice(agent * CHANGES, (agent + 1) * CHANGES)) await carryOut(plan);
    }),
  );

  const lines = (file) => repo.git("show", `main:${file}`).split("\n").filter(Boolean).sort();
  for (const file of [...FILES, "CHANGELOG.md"]) {
    expect(lines(file), file).toEqual(
      plans
        .filter(({ files }) => file === "CHANGELOG.md" || files.includes(file))
        .map(({ name }) => name)
        .sort(),
    );
  }
  const tips = repo.git("log", "--walk-reflogs", "--format=%H", "main").split("\n");
  expect(repo.top.read("passed").split("\n")).toEqual(expect.arrayContaining(tips.slice(0, tips.indexOf(start))));
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(await repo.run("status")).toMatchObject({ sessions: [], waits: [] });
  await repo.run("doctor");
  expect(killed).toBeGreaterThan(0);
  console.info(`${plans.length} changes, ${tips.indexOf(start)} tips, ${killed} kills`);
});
