import fs from "node:fs";
import { describe, expect } from "vitest";
import { listProcesses } from "../../src/host/processes.ts";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { branchesOf, prune, snapshot } from "../support/session-states.ts";
import { test, until } from "../support/world.ts";

const FILES = { "src/b.ts": "b\n", ".gitignore": ".env\n" };

async function expectNothingToRepair(repo) {
  const { checks } = await repo.run("doctor");
  expect(checks.flatMap(({ findings }) => findings)).toEqual([]);
  const locks = fs.readdirSync(repo.path(".git"), { recursive: true }).filter((name) => /\.lock$|locked$/.test(name));
  const root = repo.top.at("repo.worktrees");
  const strays = root.exists() ? fs.readdirSync(root.dir).filter((name) => /^\.(?!hedgerow-trash)/.test(name)) : [];
  expect([...locks, ...strays]).toEqual([]);
}

async function sessionWithWork(repo, name) {
  const session = await repo.session(name, "--claim", `${name}.txt`);
  const abandoned = session.gitCommit({ "tried.txt": name });
  session.git("reset", "-q", "--hard", "HEAD~");
  session.gitCommit({ "done.txt": name });
  session.write({ "staged.txt": `staged by ${name}`, ".env": "secret" });
  session.git("add", "staged.txt");
  session.write({ "staged.txt": "edited since" });
  return { session, abandoned, before: snapshot(session) };
}

async function expectWhole(repo, { session, abandoned, before }) {
  await session.verb("restore");
  expect(snapshot(session)).toEqual(before);
  expect(session.git("show", ":staged.txt", `${abandoned}:tried.txt`)).toContain(session.branch);
  expect((await session.verb("claims")).claims).toHaveLength(1);
  await expectNothingToRepair(repo);
}

/** Each story gets `kill`, which runs a command up to the next kill point. */
const STORIES = {
  async create(repo, name, kill) {
    const argv = ["session", "create", name, "--claim", `${name}.txt`];
    await kill(argv);
    const made = (await repo.run("session", "list")).sessions.some(({ branch }) => branch === name);
    expect([branchesOf(repo).includes(name), repo.top.exists(`repo.worktrees/${name}`)]).toEqual([made, made]);
    if (!made) await repo.run(...argv);
    expect(repo.top.at("repo.worktrees", name).git("status", "--porcelain")).toBe("");
    expect((await repo.run("session", "claims", name)).claims).toHaveLength(1);
    await expectNothingToRepair(repo);
  },

  async close(repo, name, kill) {
    const session = await repo.session(name);
    session.write({ ".env": "secret" });
    const before = snapshot(session);
    await kill(["session", "close", name]);
    await session.verb("close");
    expect([session.exists(), branchesOf(repo).includes(name)]).toEqual([false, false]);
    await repo.settle();
    await session.verb("restore");
    expect(snapshot(session)).toEqual(before);
    await expectNothingToRepair(repo);
  },

  async discard(repo, name, kill) {
    const work = await sessionWithWork(repo, name);
    await kill(["session", "discard", name]);
    repo.git("worktree", "prune");
    await work.session.verb("discard");
    await repo.settle();
    repo.git("prune", "--expire=now");
    await expectWhole(repo, work);
  },

  async restore(repo, name, kill) {
    const work = await sessionWithWork(repo, name);
    await work.session.verb("discard");
    await kill(["session", "restore", name]);
    repo.git("worktree", "prune");
    await expectWhole(repo, work);
  },
};

async function atEveryPoint(repo, setUp, story) {
  const env = setUp(repo);
  let step = 0;
  for (let killed = true; killed; ) {
    step++;
    await story(repo, `s${step}`, async (argv) => {
      killed = await killAt(repo, step, argv, env);
    }).catch((error) => {
      throw Object.assign(error, { message: `Killed at point ${step}: ${error.message}` });
    });
  }
  expect(step).toBeGreaterThan(1);
}

describe.each(Object.keys(STORIES))("%s loses nothing and needs no repair when killed", (verb) => {
  for (const [where, setUp] of Object.entries(KILL_POINTS))
    test(where, ({ makeWorld }) => atEveryPoint(makeWorld(FILES), setUp, STORIES[verb]));
});

test("a killed discard keeps the commits of a session that had only its branch left", ({ repo }) =>
  atEveryPoint(repo, KILL_POINTS["before each git call"], async (_repo, name, kill) => {
    const session = await repo.session(name);
    const tip = session.gitCommit({ "only.txt": name });
    repo.git("worktree", "remove", session.dir);
    await kill(["session", "discard", name]);
    await session.verb("discard");
    prune(repo);
    await session.verb("restore");
    expect([session.git("rev-parse", "HEAD"), session.read("only.txt")]).toEqual([tip, name]);
  }));

test("a killed purge is finished by the next command", ({ repo }) =>
  atEveryPoint(repo, KILL_POINTS["while git holds each ref lock"], async (_repo, name, kill) => {
    await (await sessionWithWork(repo, name)).session.verb("discard");
    await kill(["trash", "purge", name]);
    expect((await repo.run("trash", "list")).entries).toEqual([]);
    expect(repo.git("for-each-ref", "refs/hedgerow")).toBe("");
    await expectNothingToRepair(repo);
  }));

test("work done in the worktree of a killed create is kept", async ({ repo }) => {
  repo.hook("post-checkout", "kill -KILL 0");
  await repo.cli("session", "create", "ann");
  const ann = repo.top.at("repo.worktrees/ann");
  ann.write({ "src/b.ts": "found it\n" });
  expect(await ann.run("session", "show")).toMatchObject({ state: "active" });
  expect(ann.read("src/b.ts")).toBe("found it\n");
});

test("undoing a killed create spares a branch of that name that someone has checked out", async ({ repo }) => {
  await killAt(repo, 1, ["session", "create", "ann"], KILL_POINTS["before each git call"](repo));
  repo.git("switch", "-qc", "ann");
  expect((await repo.run("session", "list")).sessions).toEqual([]);
  expect(branchesOf(repo)).toContain("ann");
});

test("gc and doctor report an interrupted create, and change nothing until told to", async ({ repo }) => {
  repo.hook("post-checkout", "kill -KILL 0");
  await repo.cli("session", "create", "ann");
  expect((await repo.refused("DOCTOR_FAILED", "doctor")).message).toContain("create was interrupted");
  expect(await repo.run("gc")).toMatchObject({ candidates: [{ reason: "interrupted-create" }], cleaned: [] });
  expect(branchesOf(repo)).toContain("ann");
  expect((await repo.run("gc", "--apply")).cleaned).toHaveLength(1);
  expect(branchesOf(repo)).toEqual(["main"]);
});

test("an orphaned git that is still running is ended before its create is undone", async ({ repo }) => {
  repo.hook("post-checkout", `echo $$ > '${repo.top.path("pid")}'; sleep 600`);
  const creating = repo.cli("session", "create", "ann");
  const hook = await until(() => repo.top.exists("pid") && Number(repo.top.read("pid")));
  process.kill(creating.pid, "SIGKILL");
  await creating;
  expect(await listProcesses([hook])).toHaveLength(1);
  expect((await repo.run("session", "list")).sessions).toEqual([]);
  expect(await listProcesses([hook])).toEqual([]);
  await expectNothingToRepair(repo);
});

test("a half-made checkout is removed, and so is a half-written registration", async ({ repo }) => {
  repo.gitCommit({ ".gitattributes": "src/b.ts filter=fatal\n" });
  repo.git("config", "filter.fatal.smudge", "kill -KILL 0");
  expect((await repo.cli("session", "create", "ann")).signal).toBe("SIGKILL");
  repo.git("config", "--unset", "filter.fatal.smudge");
  await repo.run("status");
  // With an extension, the registration is left to Git.
  repo.git("config", "extensions.worktreeConfig", "true");
  repo.wrapGit(
    `case "$*" in *"worktree add"*/.hedgerow-bob-*) "$GIT" "$@"; for f in .git/worktrees/*/commondir; do : > $f; done; kill -KILL 0;; esac`,
  );
  expect((await repo.cli("session", "create", "bob")).signal).toBe("SIGKILL");
  await repo.session("ann");
  expect(branchesOf(repo)).toEqual(["ann", "main"]);
  await expectNothingToRepair(repo);
});
