import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { openProgram } from "../../src/host/program.ts";
import { CLI, test } from "../support/world.ts";

const DIST = path.dirname(CLI);
const { chunks } = JSON.parse(fs.readFileSync(path.join(DIST, "program.cjs"), "latin1").split("\n", 2)[1].slice(2));

const SMALL_LIBRARIES = ["./npm-valibot", "./npm-uuid", "./npm-p-map"];
const MOST_BYTES = 400_000;

test("the commands that run all day load no large library, and a small part of the program", async ({ repo }) => {
  const { worktree } = (await repo.cli("session", "create", "ann")).json;
  const ann = repo.at(worktree);
  const edit = { hook_event_name: "PreToolUse", session_id: "a", cwd: worktree, tool_name: "Write" };
  const event = JSON.stringify({ ...edit, tool_input: { file_path: "new.ts" } });
  await ann.start(["hook", "claude"], { input: event });
  ann.write({ "new.ts": "new\n" });
  await ann.cli("session", "claim", "other.ts");
  await ann.cli("authorize", "--operation", "commit", "--resource", "new.ts");
  await ann.cli("checkpoint");
  await ann.cli("commit", "--all", "-m", "Add");
  repo.git("merge", "-q", "ann");
  await repo.cli("session", "close", "ann");

  // A command's cache lists the chunks that it ran.
  const caches = repo.top.at("home/.cache/hedgerow");
  const [build] = fs.readdirSync(caches.dir);
  for (const command of [
    "session-create",
    "hook",
    "session-claim",
    "authorize",
    "checkpoint",
    "commit",
    "session-close",
  ]) {
    const ran = JSON.parse(caches.read(`${build}/${command}`).split("\n", 1)[0]).map(([chunk]) => chunk);
    const libraries = ran.filter((chunk) => chunk.startsWith("./npm-"));
    expect(libraries).toContain("./npm-valibot");
    expect(SMALL_LIBRARIES, command).toEqual(expect.arrayContaining(libraries));
    expect(
      ran.reduce((bytes, chunk) => bytes + chunks[chunk][1], 0),
      command,
    ).toBeLessThan(MOST_BYTES);
  }
});

test("any chunk can be the first to run", () => {
  for (const chunk of Object.keys(chunks).filter((name) => name !== "./main"))
    expect(() => openProgram(DIST)(chunk), chunk).not.toThrow();
});

/** Loads the library, runs `upgrade`, and only then calls a command. */
function callAfter(repo, upgrade) {
  const installed = repo.top.at("installed");
  fs.cpSync(DIST, installed.dir, { recursive: true });
  const script = `
    import fs from "node:fs";
    import { capabilities } from "./index.mjs";
    const next = fs.readFileSync("program.cjs", "latin1").replace("package_version", "version_of_next").replaceAll(/ \\w{16}$/gm, " 0123456789abcdef");
    ${upgrade};
    console.log(await capabilities().then(Object.keys, String));`;
  return execFileSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: installed.dir,
    env: repo.env,
    encoding: "utf8",
  });
}

test("a process that outlives an upgrade keeps the version that it began with", ({ repo }) => {
  expect(callAfter(repo, 'fs.rmSync("program.cjs"); fs.writeFileSync("program.cjs", next)')).toContain(
    "package_version",
  );
});

test("a program that is overwritten in place is never mixed with the old one", ({ repo }) => {
  expect(callAfter(repo, 'fs.writeFileSync("program.cjs", next)')).toContain("was overwritten while Hedgerow ran");
});

test("a help flag is an option's value where one is due", async ({ repo }) => {
  const { json } = await repo.cli("session", "create", "ann", "--label", "-h");
  expect(json.label).toBe("-h");
  expect((await repo.cli("commit", "-m", "text", "-a", "-h")).json.usage).toContain("hedgerow commit");
});
