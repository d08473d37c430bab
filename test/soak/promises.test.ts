import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { KILL_POINTS } from "../support/kill-points.ts";
import { IS_SOAK } from "../support/kill-steps.ts";
import { canMountDisks, worldOnSmallDisk } from "../support/small-disk.ts";
import { test } from "../support/world.ts";

const STEPS = IS_SOAK ? 600 : 30;
const OPEN_AT_ONCE = 3;
const CONTESTED = ["src/a.ts", "src/b.ts"];

const VERBS = {
  claim: ({ name }, roll) => ["session", "claim", CONTESTED[roll % 2], "--session", name],
  release: ({ name }) => ["session", "release", "--all", "--force", "--session", name],
  commit: ({ worktree }) => ["-C", worktree, "commit", "--all", "-m", "Work"],
  push: ({ worktree }) => ["-C", worktree, "push", "--create-upstream"],
  sync: ({ name }, roll) => ["session", "sync", name, ...(roll % 2 ? ["--rebase"] : [])],
  land: ({ name }, roll) => ["land", name, ...[[], ["--squash"], ["--keep"]][roll % 3]],
  close: ({ name }) => ["session", "close", name],
  discard: ({ name }) => ["session", "discard", name],
  move: ({ name, worktree }, roll) => ["session", "export", name, "--move", "--out", `${worktree}-${roll}.tar.gz`],
  gc: () => ["gc", "--apply"],
};

const BEHIND_ITS_BACK = [
  () => {},
  (_repo, folder) => folder.git("add", "--all"),
  (_repo, folder, step) => folder.gitCommit({ [`plain-${step}`]: "plain\n" }),
  (repo, _folder, step) => repo.gitCommit({ [`main-${step}`]: "main\n" }),
  (repo) => repo.git("pack-refs", "--all"),
  (repo) => repo.git("worktree", "prune"),
  (repo) => repo.git("-c", "gc.reflogExpire=now", "gc", "--quiet", "--prune=now"),
];

const steps = fc.record({
  verb: fc.constantFrom(...Object.keys(VERBS), "commit", "commit", "land", "restore", "restore"),
  roll: fc.nat(9999),
  plainGit: fc.constantFrom(...BEHIND_ITS_BACK),
  fault: fc.oneof(
    fc.constant({}),
    fc.record({ killAt: fc.integer({ min: 1, max: 12 }), atFileStep: fc.boolean() }),
    fc.record({ freeBlocks: fc.nat(40) }),
  ),
});

test.skipIf(!canMountDisks)(
  "the promises hold through kills, a full disk and plain Git (needs root)",
  { timeout: 1_800_000 },
  async ({ makeWorld }) => {
    const { repo, withFreeBlocks } = worldOnSmallDisk(makeWorld);
    const origin = repo.addOrigin();
    repo.configure({ verify: "true" });
    KILL_POINTS["after each git call"](repo);
    /** For each session, every file that was written in its worktree. */
    const model = new Map();
    const outcomes = new Set();

    function runWith({ killAt, atFileStep, freeBlocks }, argv) {
      const DIE_COUNTER = fs.mkdtempSync(repo.top.path("counter-"));
      const env = killAt && {
        DIE_AT: `${killAt}`,
        DIE_COUNTER,
        ...(atFileStep && KILL_POINTS["before each file step"]()),
      };
      const run = () => repo.start([...argv, "--json"], { env });
      return freeBlocks === undefined ? run() : withFreeBlocks(freeBlocks, run);
    }

    function expectFiles({ branch, worktree }, where) {
      const folder = repo.at(worktree);
      expect(folder.git("branch", "--show-current"), where).toBe(branch);
      for (const [file, text] of Object.entries(model.get(branch) ?? {})) expect(folder.read(file), where).toBe(text);
    }

    async function openSessions(where) {
      const { sessions } = await repo.run("session", "list");
      await repo.run("doctor").catch((refusal) => expect.fail(`${where}: ${JSON.stringify(refusal)}`));
      const open = sessions.filter(({ state }) => state === "active");
      const held = [];
      for (const session of open) {
        expectFiles(session, where);
        held.push(...(await repo.run("session", "claims", session.branch)).claims.map(({ resource }) => resource));
      }
      expect(held, where).toEqual([...new Set(held)]);
      return open;
    }

    let open = [];
    for (const [step, { verb, roll, plainGit, fault }] of fc.sample(fc.noBias(steps), STEPS).entries()) {
      const retired = [...model.keys()].filter((name) => !open.some(({ branch }) => branch === name));
      const { branch: name, worktree } = open[roll % open.length] ?? {};
      let argv = ["session", "create", `s${step}`];
      if (verb === "restore" && retired.length > 0) argv = ["session", "restore", retired[roll % retired.length]];
      else if (open.length >= OPEN_AT_ONCE && verb in VERBS) {
        const folder = repo.at(worktree);
        const isFinishing = ["land", "close"].includes(verb);
        const files = { [`${name}/${roll % 3}`]: `${step}\n`.repeat(roll), ".env": `${step}\n` };
        folder.write(files);
        model.set(name, { ...model.get(name), ...files });
        plainGit(repo, folder, step);
        if (isFinishing && folder.git("status", "--porcelain")) folder.gitCommit();
        argv = VERBS[verb]({ name, worktree }, roll);
      }

      const head = worktree && repo.git("rev-parse", name);
      const { json, signal, stderr } = await runWith(fault, argv);
      const where = `step ${step}, ${argv.join(" ")}, ${JSON.stringify(fault)}: ${JSON.stringify(json) ?? stderr}`;
      outcomes.add(signal ?? json.code ?? json.command);
      expect(signal ?? json.code, where).not.toBe("INTERNAL_ERROR");
      open = await openSessions(where);
      expect(repo.git("status", "--porcelain"), where).toBe("");
      if (json?.ok && json.command === "push") expect(origin.git("rev-parse", name), where).toBe(head);
      if (json?.ok && ["land", "commit"].includes(json.command)) {
        const file = `${name}/${roll % 3}`;
        const holder = json.command === "land" ? "main" : name;
        expect(`${repo.git("show", `${holder}:${file}`)}\n`, where).toBe(model.get(name)[file] || "\n");
      }
    }

    for (const name of model.keys()) {
      if (!open.some(({ branch }) => branch === name)) expectFiles(await repo.run("session", "restore", name), name);
    }
    repo.git("fsck", "--no-dangling");
    expect([...outcomes]).toContain("SIGKILL");
    console.info([...outcomes].sort().join(", "));
  },
);
