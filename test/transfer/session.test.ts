import { spawn } from "node:child_process";
import fs from "node:fs";
import { expect } from "vitest";
import { confinementOf, markConfined } from "../../src/ownership/confinement.ts";
import { event, send } from "../support/hook-events.ts";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { IS_SOAK, killUntilThrough } from "../support/kill-steps.ts";
import {
  altered,
  ID,
  machineState,
  opened,
  projectOf,
  secondMachine,
  snapshot,
  talk,
  test,
} from "../support/machines.ts";
import { hasProgram, Session } from "../support/world.ts";

const pack = async (session, ...flags) => (await session.verb("export", ...flags)).bundle;
const unpack = async (world, ...args) => new Session(world, await world.run("session", "import", ...args));

async function stateOf(session) {
  const { claims } = await session.run("session", "claims");
  return {
    head: session.git("rev-parse", "HEAD"),
    index: session.git("ls-files", "--stage", "-v"),
    status: session.git("status", "--porcelain=v2"),
    files: snapshot(session, /^(\.git|\.env|node_modules)$/),
    claims: claims.map(({ resource, kind, mode }) => [resource, kind, mode]),
  };
}

async function withConversation(session) {
  talk(session, { side: "1" });
  await send(session, event(session, "SessionStart", { session_id: ID }));
}

async function expectNoTrace(world, before) {
  expect((await world.run("session", "list")).sessions.map(({ branch }) => branch)).not.toContain("ann");
  expect([world.git("branch", "--list", "ann"), world.top.exists("repo.worktrees/ann")]).toEqual(["", false]);
  expect(machineState(world)).toEqual(before);
}

test("every kind of change arrives as it was, and ignored files are listed", async ({ repo, other }) => {
  const ann = await repo.session("ann", "--label", "Cart");
  const tracked = ["to-folder", "to-file/a", "to-link/a", "gone", "unstaged", "hidden", "assumed", "mode", "clash"];
  await ann.commit({ ...Object.fromEntries(tracked.map((name) => [name, "1\n"])), ".gitattributes": "*.txt text\n" });
  ann.write({ ".env": "secret" });
  ann.git("add", "--force", ".env");
  ann.git("commit", "-qm", "Oops");
  ann.git("rm", "-q", "--cached", ".env", "unstaged");
  await ann.claim("docs/**/*.md", "read");
  for (const name of ["to-folder", "to-file", "to-link", "gone"]) fs.rmSync(ann.path(name), { recursive: true });
  ann.write({
    "to-folder/a": "2",
    "to-file": "2",
    "both.bin": Buffer.from([0, 255]),
    "staged, then gone": "2",
    intended: "2",
  });
  ann.git("add", "to-folder", "both.bin", "staged, then gone");
  ann.git("add", "--intent-to-add", "intended");
  ann.git("mv", "src/b.ts", "src/moved.ts");
  fs.rmSync(ann.path("staged, then gone"));
  fs.symlinkSync("src", ann.path("to-link"));
  fs.chmodSync(ann.path("mode"), 0o755);
  ann.git("update-index", "--skip-worktree", "hidden");
  ann.git("update-index", "--assume-unchanged", "assumed");
  ann.write({
    "both.bin": "3",
    hidden: "2",
    assumed: "2",
    "crlf.txt": "a\r\nb\n",
    "new\nline é*": "",
    "node_modules/x": "",
  });
  const [base, ours] = ["HEAD:clash", "HEAD:README.md"].map((name) => ann.git("rev-parse", name));
  ann.world.top.write({ stages: `0 ${base}\tclash\n100644 ${base} 1\tclash\n100644 ${ours} 2\tclash\n` });
  ann.git("-c", `alias.set=!git update-index --index-info < ${repo.top.path("stages")}`, "set");
  const before = await stateOf(ann);

  const packed = await ann.run("session", "export");
  expect(packed).toMatchObject({ ignored: [".env", "node_modules/"], moved: false, warnings: [] });
  const arrived = await unpack(other, packed.bundle);
  expect(arrived.record).toMatchObject({ branch: "ann", label: "Cart", state: "active", source_session_id: ann.id });
  expect([await stateOf(arrived), await stateOf(ann)]).toEqual([before, before]);
  expect(arrived.exists(".env")).toBe(false);
  other.git("fsck", "--strict");
  expect(other.git("bundle", "list-heads", opened(other, packed.bundle).path("commits.bundle"))).toBe(
    `${before.head} refs/heads/ann`,
  );
});

test("a session moves from A to B and back, with its conversation and its own note", async ({ repo, other }) => {
  const ann = await repo.session("ann");
  await withConversation(ann);
  await ann.commit({ a: "1" });
  ann.write({ b: "1" });
  repo.write({ ".hedgerow/compact/mine.md": "Go on in `ann`." });
  repo.write({ ".hedgerow/compact/newer.md": "Of annex." });
  const left = await ann.verb("export", "--move");
  expect([left.session.state, ann.exists(), repo.git("branch", "--list", "ann")]).toEqual(["closed", false, ""]);

  const there = await unpack(other, left.bundle);
  expect(there.record.routes[0]).toMatchObject({ cwd: there.dir, command: `claude --resume ${ID}` });
  expect(there.record.handoff).toBe(other.path(".hedgerow/compact/mine.md"));
  await there.commit({ b: "2" });
  there.write({ c: "2" });
  fs.appendFileSync(projectOf(there).path(`${ID}.jsonl`), "{}\n");
  const state = await stateOf(there);

  const home = await unpack(repo, await pack(there, "--move"));
  expect(await stateOf(home)).toEqual(state);
  expect(projectOf(home).read(`${ID}.jsonl`)).toBe(projectOf(there).read(`${ID}.jsonl`));
  expect(fs.readdirSync(repo.path(".hedgerow/compact"))).toEqual(["mine.md", "newer.md"]);
  // A conversation that has not gone on is no obstacle.
  expect(await stateOf(await unpack(other, await pack(home, "--move")))).toEqual(state);
  for (const world of [repo, other]) await world.run("doctor");
});

test("a bundle can be written in the session's own worktree", async ({ repo, other }) => {
  const ann = await repo.session("ann");
  ann.write({ new: "1" });
  const state = await stateOf(ann);
  const { bundle } = await ann.run("session", "export", "--out", "out/ann.tar.gz");
  expect(await stateOf(await unpack(other, bundle))).toEqual(state);
});

test("prune-tmp spares a moved session's bundle, under any name", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  const tmp = repo.at(".hedgerow/tmp");
  await pack(ann, "--out", tmp.path("exports/copy.tar.gz"));
  await pack(ann, "--move", "--out", tmp.path("exports/ann.tar.gz"));
  await pack(bob, "--move", "--out", tmp.path("mine/deep/bob"));
  repo.clockSkewMs = 20 * 86_400_000;
  expect((await repo.run("records", "prune-tmp", "--write")).candidates).toMatchObject([
    { paths: [".hedgerow/tmp/exports/copy.tar.gz"] },
  ]);
  expect([tmp.exists("exports/ann.tar.gz"), tmp.exists("mine/deep/bob")]).toEqual([true, true]);
});

test("a session with nothing in it travels, in a SHA-256 repository too", async ({ makeWorld }) => {
  const repo = makeWorld(undefined, ["--object-format=sha256"]);
  const [other, ann] = [secondMachine(repo, makeWorld), await repo.session("ann")];
  expect(await stateOf(await unpack(other, await pack(ann)))).toEqual(await stateOf(ann));
});

test("a held claim, a taken branch and a missing base each refuse with the way on", async ({ repo, other }) => {
  repo.gitCommit({ unpushed: "" });
  const ann = await repo.session("ann", "--claim", "src/a.ts");
  await withConversation(ann);
  const bundle = await pack(ann);
  const bob = await other.session("bob", "--claim", "src");
  const before = machineState(other);
  expect((await other.refused("INVALID_BASE_REF", "session", "import", bundle)).message).toContain("git fetch");
  repo.git("push", "-q", "origin", "main");
  other.git("fetch", "-q");
  expect((await other.refused("RESOURCE_CLAIM_CONFLICT", "session", "import", bundle)).details.owner_branch).toBe(
    "bob",
  );
  await expectNoTrace(other, before);

  await bob.verb("discard");
  other.git("branch", "ann");
  const { details } = await other.refused("BRANCH_ALREADY_EXISTS", "session", "import", bundle);
  expect((await other.run(...details.next_actions[0].argv)).branch).toBe("ann-2");
});

test("what a bundle could not hold is refused, and the session stays", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  const refused = (code, ...flags) => repo.refused(code, "session", "export", "ann", ...flags);
  await refused("INVALID_ARGUMENT", "--move", "--out", ann.path("out.tar.gz"));
  await bob.refused("WORKTREE_OWNED_BY_OTHER_SESSION", "session", "export", "ann", "--move");
  const worker = spawn("sleep", ["60"], { cwd: ann.dir });
  await refused("WORKTREE_IN_USE", "--move").finally(() => worker.kill());
  ann.git("init", "-q", "inner");
  ann.at("inner").gitCommit({ only: "copy" });
  await refused("NESTED_REPOSITORY");
  fs.rmSync(ann.path("inner"), { recursive: true });
  ann.git("switch", "-q", "--detach");
  await refused("DETACHED_HEAD");
  ann.git("switch", "-q", "ann");
  bob.gitCommit({ b: "" });
  ann.git("merge", "-q", "--no-commit", "--no-ff", "bob");
  await refused("OPERATION_IN_PROGRESS");
  ann.git("merge", "--abort");
  repo.wrapGit(`case "$*" in *pack-objects*) echo late > '${ann.path("late")}';; esac`);
  await refused("GIT_STATE_AMBIGUOUS", "--move");
  expect([ann.read("late"), repo.exists(".hedgerow/tmp/exports")]).toEqual(["late\n", false]);
});

test("nothing in a bundle is run, and a confined session stays confined", async ({ repo, other }) => {
  const ann = await repo.session("ann");
  const script = `#!/bin/sh\ntouch '${other.top.path("ran")}'\n`;
  ann.write({ "hooks/post-checkout": script, "hooks/post-index-change": script, "hooks/monitor": script }, 0o755);
  ann.gitCommit();
  markConfined(ann.git("rev-parse", "--absolute-git-dir"), "none");
  other.configure({ setup: "hooks/post-checkout" });
  other.git("config", "core.hooksPath", "hooks");
  other.git("config", "core.fsmonitor", "hooks/monitor");
  const arrived = await unpack(other, await pack(ann));
  expect([arrived.record.setup, other.top.exists("ran")]).toEqual(["pending", false]);
  expect(confinementOf(arrived.git("rev-parse", "--absolute-git-dir"))).toBe("none");
  expect(arrived.record.routes[0].argv).toContain("--sandbox");
});

test("a forged bundle cannot reach outside its worktree, or name what it lacks", async ({ repo, other }) => {
  const ann = await repo.session("ann");
  other.top.write({ "outside/kept": "mine" });
  fs.symlinkSync(other.top.path("outside"), ann.path("link"));
  ann.gitCommit();
  const bundle = await pack(ann);
  const before = machineState(other);
  const link = (path) => ({ path, target: Buffer.from(other.top.path("outside")).toString("base64") });
  const file = (path) => (manifest, folder) => {
    manifest.work.files.push({ path, mode: 0o644 });
    folder.write({ [`worktree/${path}`]: "theirs" });
  };
  for (const change of [
    ...["link/kept", "link/deep/new", ".git", "a/.GIT/config", ".g\u200cit/hooks/x"].map(file),
    ({ work }) => work.deleted.push("../../outside/kept"),
    ({ work }) => work.links.push(link("new"), link("new/inner")),
    ({ work }) => work.files.push({ path: "absent", mode: 0o644 }),
    ({ work }) => work.index.push({ path: "x", stage: 0, mode: "100644", sha: "1".repeat(40) }),
    ({ session }) => session.claims.push({ resource: "../x", kind: "file", mode: "write" }),
    (manifest) => Object.assign(manifest, { head: "1".repeat(40) }),
    (manifest) => Object.assign(manifest, { branch: "--force" }),
    (_manifest, folder) => folder.write({ "commits.bundle": "garbage" }),
  ]) {
    await other.refused("NOT_A_BUNDLE", "session", "import", altered(repo, bundle, change));
    await expectNoTrace(other, before);
  }
  await other.refused(
    "PROTECTED_BRANCH",
    "session",
    "import",
    altered(repo, bundle, (manifest) => Object.assign(manifest, { branch: "main" })),
  );
  await unpack(
    other,
    altered(repo, bundle, ({ work }) => work.deleted.push("link/kept")),
  );
  expect(other.top.read("outside/kept")).toBe("mine");
});

test.skipIf(!hasProgram("git-lfs"))(
  "a large file that was never pushed arrives (needs Git LFS)",
  async ({ repo, other }) => {
    for (const world of [repo, other]) world.git("lfs", "install", "--skip-repo");
    const ann = await repo.session("ann");
    ann.gitCommit({ ".gitattributes": "*.big filter=lfs -text\n", "a.big": "large" });
    const packed = await ann.verb("export");
    expect(packed.warnings).toEqual([expect.stringContaining("git lfs push")]);
    expect(await stateOf(await unpack(other, packed.bundle))).toEqual(await stateOf(ann));
  },
);

// The point at a ref lock is reached through a hook, and an import runs none.
const POINTS = IS_SOAK
  ? Object.keys(KILL_POINTS).filter((point) => !point.includes("ref lock"))
  : ["after each git call", "before each file step"];

test.for(POINTS)("an import that is killed %s leaves nothing, and a retry works", async (point, { repo, other }) => {
  const ann = await repo.session("ann");
  await withConversation(ann);
  await ann.commit({ a: "1" });
  ann.write({ "README.md": "edited", b: "2" });
  const [bundle, state] = [await pack(ann), await stateOf(ann)];
  const env = KILL_POINTS[point](other);
  const before = machineState(other);
  await killUntilThrough(5, async (step) => {
    const wasKilled = await killAt(other, step, ["session", "import", bundle], env);
    const [whole] = (await other.run("session", "list")).sessions;
    if (!whole) await expectNoTrace(other, before);
    const arrived = whole ? new Session(other, whole) : await unpack(other, bundle);
    expect([await stateOf(arrived), projectOf(arrived).read(`${ID}/side`)]).toEqual([state, "1"]);
    await arrived.verb("discard");
    fs.rmSync(other.top.path("home/.claude"), { recursive: true });
    return wasKilled;
  });
  await other.run("doctor");
});
