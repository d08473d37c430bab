import fs from "node:fs";
import { expect, vi } from "vitest";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { killUntilThrough } from "../support/kill-steps.ts";
import {
  altered,
  ID,
  jsonLines,
  machineState,
  opened,
  projectOf,
  register,
  snapshot,
  talk,
  test,
} from "../support/machines.ts";

const TRANSCRIPT = `${ID}.jsonl`;
const SIDE = { "tool-results/a.txt": "a", [`subagents/${"é".repeat(100)}/deep/b.jsonl`]: "b\n", empty: "" };

const pack = (folder, ...flags) => folder.run("conversation", "export", ID, ...flags);
const unpack = (folder, bundle) => folder.run("conversation", "import", bundle);

function append(folder, text) {
  fs.appendFileSync(projectOf(folder).path(TRANSCRIPT), text);
}

function commitRecords(world) {
  const git = (...args) => world.git("--git-dir=.hedgerow/.records.git", "--work-tree=.hedgerow", ...args);
  world.git("init", "-q", "--bare", ".hedgerow/.records.git");
  git("add", "compact");
  git("commit", "-qm", "Notes");
  return git("rev-parse", "HEAD");
}

test("a conversation arrives whole, private and with its note", async ({ repo, other }) => {
  const ann = await repo.session("ann");
  const head = ann.gitCommit({ new: "" });
  const key = `AKIA${"Q7".repeat(8)}`;
  const more = jsonLines(
    { type: "custom-title", customTitle: "First" },
    { type: "system", subtype: "compact_boundary", cwd: ann.path("src") },
    { type: "custom-title", customTitle: "Last" },
    { type: "user", message: { cwd: "/quoted", type: "custom-title", text: `hedgerow-allow-secret: a test ${key}` } },
  );
  const text = `${talk(ann, SIDE)}${more}not json\n`;
  append(ann, `${more}not json\n{"cwd":"/torn"}`);
  fs.symlinkSync(repo.path("README.md"), projectOf(ann).path(ID, "link"));
  repo.write({ ".hedgerow/compact/old.md": "old", ".hedgerow/compact/new.md": "new" });
  fs.utimesSync(repo.path(".hedgerow/compact/old.md"), 0, 0);
  const records_head = commitRecords(repo);
  register(repo, { sessionId: ID });
  const before = snapshot(repo.top.at("home"));

  const packed = await pack(ann);
  expect(packed.bundle).toBe(repo.path(`.hedgerow/tmp/exports/${ID}.tar.gz`));
  expect([fs.statSync(packed.bundle).mode & 0o777, repo.git("status", "--porcelain")]).toEqual([0o600, ""]);
  expect(snapshot(repo.top.at("home"))).toEqual(before);
  expect([packed.credentials, JSON.stringify(packed).includes(key)]).toEqual([["aws-key-id"], false]);
  expect(packed.warnings.join()).toMatch(/still running.*link is no regular file.*aws-key-id/);
  expect(JSON.parse(opened(repo, packed.bundle).read("manifest.json"))).toEqual({
    ...{ format: 1, conversation_id: ID, client: "claude", file_name: TRANSCRIPT, title: "Last", cwd: ann.path("src") },
    ...{ root: repo.dir, origin: repo.top.path("origin"), branch: "ann", head, records_head },
    ...{
      compacted: true,
      live: true,
      handoff: ".hedgerow/compact/new.md",
      handoff_committed: true,
      recommend: "handoff",
    },
  });

  other.write({ ".hedgerow/compact/new.md": "another" });
  const note = other.path(".hedgerow/compact/new-2.md");
  expect(await unpack(other, packed.bundle)).toMatchObject({
    folder: projectOf(other).dir,
    handoff: note,
    behind: ["REPOSITORY_BEHIND", "RECORDS_BEHIND"],
    routes: [
      { cwd: other.dir, argv: ["claude", "--resume", ID] },
      { cwd: other.dir, argv: ["claude", expect.stringContaining(note)] },
    ],
    warnings: [
      expect.stringContaining("diverged"),
      expect.stringContaining("git fetch"),
      expect.stringContaining("records pull"),
    ],
  });
  const files = Object.entries(snapshot(projectOf(other))).filter(([, entry]) => entry !== "folder");
  const side = Object.entries(SIDE).map(([name, content]) => [`${ID}/${name}`, `100600 ${content}`]);
  expect(Object.fromEntries(files)).toEqual({ [TRANSCRIPT]: `100600 ${text}`, ...Object.fromEntries(side) });
  expect([other.read(".hedgerow/compact/new.md"), fs.readFileSync(note, "utf8")]).toEqual(["another", "new"]);
});

test("an export finds the newest copy, and overwrites only its own default file", async ({ repo }) => {
  await repo.refused("NOT_FOUND", "conversation", "export", ID);
  talk(repo.at("gone"));
  talk(repo);
  await repo.refused("NOT_FOUND", "conversation", "export", `../${projectOf(repo).dir.split("/").at(-1)}/${ID}`);
  fs.utimesSync(projectOf(repo).path(TRANSCRIPT), 0, 0);
  await pack(repo);
  expect(await pack(repo)).toMatchObject({
    ...{ cwd: repo.path("gone"), branch: null, head: null, origin: null, records_head: null, title: null },
    ...{ handoff: null, recommend: "transcript", live: false, compacted: false },
    warnings: [expect.stringContaining("2 transcripts")],
  });
  expect(fs.readdirSync(repo.path(".hedgerow/tmp/exports"))).toHaveLength(1);
  const { details } = await repo.refused("EXISTS", "conversation", "export", ID, "--out", "README.md");
  expect([repo.read("README.md"), (await repo.run(...details.next_actions[0].argv)).ok]).toEqual(["hi\n", true]);
});

test.for(["new/", ".hedgerow/plans/a.tar.gz"])("--out %s is refused, with a way on", async (out, { repo }) => {
  talk(repo);
  const { details } = await repo.refused("INVALID_ARGUMENT", "conversation", "export", ID, "--out", out);
  expect(repo.exists(out)).toBe(false);
  expect((await repo.run(...details.next_actions[0].argv)).bundle).toMatch(/(new\/bundle|tmp\/exports\/.*)\.tar\.gz$/);
});

test("it goes from A to B and back, and a diverged copy is refused", async ({ repo, other }) => {
  const ann = await repo.session("ann");
  const first = talk(ann, { same: "1", grows: "1", rewritten: "1" });
  const { bundle } = await pack(repo);
  await unpack(other, bundle);
  await other.refused("EXISTS", "conversation", "import", bundle);
  append(other, "2\n");
  await other.refused("EXISTS", "conversation", "import", bundle);
  projectOf(other).at(ID).write({ grows: "12", rewritten: "2", added: "2" });
  const back = (await pack(other)).bundle;

  register(repo, { sessionId: ID });
  await repo.refused("LIVE_HERE", "conversation", "import", back);
  register(repo, { sessionId: "another" });
  expect(await unpack(repo, back)).toMatchObject({
    ...{ extended: true, folder: projectOf(ann).dir, behind: [] },
    warnings: [expect.stringContaining("rewritten differs")],
  });
  const names = [TRANSCRIPT, ...["same", "grows", "rewritten", "added"].map((name) => `${ID}/${name}`)];
  expect(names.map((name) => projectOf(ann).read(name))).toEqual([`${first}2\n`, "1", "12", "1", "2"]);
  expect([projectOf(repo).exists(), fs.readdirSync(projectOf(ann).dir).length]).toEqual([false, 2]);

  append(ann, "A\n");
  append(other, "B, longer\n");
  const { message } = await repo.refused("EXISTS", "conversation", "import", (await pack(other)).bundle);
  expect([message, projectOf(ann).read(TRANSCRIPT)]).toEqual([expect.stringContaining("diverged"), `${first}2\nA\n`]);
});

test("refusals come in their order, and write nothing", async ({ repo, other }) => {
  talk(repo, { a: "" });
  const { bundle } = await pack(repo);
  const foreign = (change) =>
    altered(repo, bundle, (manifest, folder) => {
      manifest.origin = null;
      change?.(folder);
    });
  register(other, { sessionId: ID });
  projectOf(other).write({ [`${ID}/mine`]: "" });
  const before = machineState(other);
  await other.refused(
    "NOT_A_BUNDLE",
    "conversation",
    "import",
    foreign((folder) => folder.write({ extra: "" })),
  );
  await other.refused("OTHER_REPOSITORY", "conversation", "import", foreign());
  await other.refused("EXISTS", "conversation", "import", bundle);
  expect(machineState(other)).toEqual(before);
  fs.rmSync(projectOf(other).dir, { recursive: true });
  await other.refused("LIVE_HERE", "conversation", "import", bundle);
  const { details } = await other.refused("NOT_A_BUNDLE", "session", "import", bundle);
  expect(details.safe_actions).toEqual(["import-conversation"]);
});

test("--root names the project, in a repository or not", async ({ repo }) => {
  talk(repo);
  const { bundle } = await pack(repo);
  fs.rmSync(projectOf(repo).dir, { recursive: true });
  repo.top.write({ "my_app.v2/file": "" });
  const { folder } = await repo.top.run("conversation", "import", bundle, "--root", "my_app.v2");
  expect(folder).toMatch(/-my-app-v2$/);
});

test.for([
  ["EXISTS", "a copy appears at the target", (other) => projectOf(other)],
  ["EXISTS", "a copy appears in another project", (other) => projectOf(other.at("src"))],
  ["WRITE_FAILED", "the disk fills", () => undefined],
])("%s when %s mid-write, and only this run's files go", async ([code, , placeOf], { repo, other }) => {
  talk(repo, SIDE);
  const { bundle } = await pack(repo);
  const place = placeOf(other);
  vi.spyOn(fs, "linkSync")
    .mockImplementationOnce(fs.linkSync)
    .mockImplementationOnce((...args) => {
      vi.restoreAllMocks();
      if (!place)
        throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC", syscall: "link" });
      place.write({ [TRANSCRIPT]: "theirs" });
      fs.linkSync(...args);
    });
  const { details } = await other.refused(code, "conversation", "import", bundle);
  const left = Object.entries(snapshot(other.top.at("home/.claude"))).filter(([, entry]) => entry !== "folder");
  expect(left.map(([, entry]) => entry)).toEqual(place ? ["100644 theirs"] : []);
  expect(projectOf(other).exists(ID)).toBe(false);
  expect(details.not_removed.includes(other.top.path("home/.claude"))).toBe(place !== undefined);
  if (place) fs.rmSync(place.dir, { recursive: true });
  await unpack(other, bundle);
});

test("a killed import is undone by the next one, which starts clean", async ({ repo, other }) => {
  const first = talk(repo, { kept: "1" });
  await unpack(other, (await pack(repo)).bundle);
  append(repo, "more\n");
  projectOf(repo).at(ID).write({ "new/file": "2" });
  const { bundle } = await pack(repo);
  const before = snapshot(projectOf(other));
  const env = KILL_POINTS["before each file step"]();
  await killUntilThrough(2, async (step) => {
    const wasKilled = await killAt(other, step, ["conversation", "import", bundle], env);
    expect([first, `${first}more\n`]).toContain(projectOf(other).read(TRANSCRIPT));
    await other.refused("NOT_A_BUNDLE", "conversation", "import", "README.md");
    // One that was killed after its last step has happened.
    if (projectOf(other).read(TRANSCRIPT) === first) {
      expect(snapshot(projectOf(other))).toEqual(before);
      await unpack(other, bundle);
    }
    expect(Object.keys(snapshot(projectOf(other)))).toEqual(Object.keys(snapshot(projectOf(repo))));
    projectOf(other).write({ [TRANSCRIPT]: first });
    fs.rmSync(projectOf(other).path(ID, "new"), { recursive: true });
    return wasKilled;
  });
});

test.for(["status", "gc --apply", "doctor --fix"])(
  "a killed import is undone by %s",
  async (repair, { repo, other }) => {
    talk(repo, { side: "1" });
    const { bundle } = await pack(repo);
    const before = machineState(other);
    const env = KILL_POINTS["before each file step"]();
    for (let step = 1; !projectOf(other).exists(`${ID}/side`); step++)
      expect(await killAt(other, step, ["conversation", "import", bundle], env)).toBe(true);
    await other.run("gc");
    expect((await other.refused("DOCTOR_FAILED", "doctor")).message).toContain("import was interrupted");
    expect(projectOf(other).exists(`${ID}/side`)).toBe(true);
    await other.run(...repair.split(" "));
    expect(machineState(other)).toEqual(before);
    await other.run("doctor");
  },
);

test("a killed import stays once its conversation has been resumed", async ({ repo, other }) => {
  const text = talk(repo, { side: "1" });
  const { bundle } = await pack(repo);
  const env = KILL_POINTS["before each file step"]();
  for (let step = 1; !projectOf(other).exists(TRANSCRIPT); step++)
    expect(await killAt(other, step, ["conversation", "import", bundle], env)).toBe(true);
  append(other, "resumed\n");
  await other.refused("EXISTS", "conversation", "import", bundle);
  expect(snapshot(projectOf(other))).toEqual({
    [ID]: "folder",
    [`${ID}/side`]: "100600 1",
    [TRANSCRIPT]: `100600 ${text}resumed\n`,
  });
});
