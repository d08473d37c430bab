import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { expect, onTestFinished } from "vitest";

const [major, minor] = execFileSync("git", ["--version"], { encoding: "utf8" }).match(/\d+/g).map(Number);
export const hasReftable = major > 2 || minor >= 45;

/** Every file, link and folder, with its mode and bytes. Names are bytes too, so any name is seen. */
function filesIn(folder, prefix = "") {
  return fs.readdirSync(folder, { encoding: "buffer" }).flatMap((bytes) => {
    const file = Buffer.concat([Buffer.from(folder), Buffer.from("/"), bytes]);
    const name = prefix + bytes.toString("latin1");
    const stats = fs.lstatSync(file);
    const entry = `${name} ${stats.mode.toString(8)}`;
    if (stats.isDirectory()) return [entry, ...filesIn(file, `${name}/`)];
    if (bytes.toString() === ".git") return [];
    const content = stats.isSymbolicLink() ? fs.readlinkSync(file) : fs.readFileSync(file);
    return [`${entry} ${createHash("sha1").update(content).digest("hex")}`];
  });
}

/** All that a restore has to bring back. */
export function snapshot(folder) {
  return {
    files: filesIn(folder.dir).sort(),
    index: folder.git("ls-files", "--stage", "-v"),
    status: folder.git("status", "--porcelain=v2", "--branch", "--ignored"),
  };
}

/** Deletes every object that no ref, index or fresh reflog keeps. */
export function prune(repo) {
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "-q", "--prune=now");
}

export function branchesOf(repo) {
  return repo.git("branch", "--format=%(refname:lstrip=2)").split("\n");
}

/** Runs the action that a refusal offers under `id`. */
export function follow(folder, refusal, id) {
  const action = refusal.details.next_actions.find((offered) => offered.id === id);
  expect(action, `${id} is not among ${refusal.details.safe_actions}`).toBeDefined();
  return folder.run(...action.argv);
}

/** Leaves a Git command stopped at a conflict. */
export function stopAt(folder, ...args) {
  expect(() => folder.git(...args)).toThrow();
}

/** Gives a session and main rival edits of one line. */
export function diverge(repo, session) {
  repo.gitCommit({ "src/b.ts": "theirs\n" });
  return session.gitCommit({ "src/b.ts": "ours\n" });
}

export function addSubmodule(repo) {
  repo.top.git("init", "-q", "library");
  repo.top.at("library").gitCommit({ "lib.txt": "lib\n" });
  repo.git("submodule", "-q", "add", repo.top.path("library"), "vendor/lib");
  repo.gitCommit();
}

/** Starts a program that works in a folder until it is stopped, or the test ends. */
export function occupy(folder, program = "sleep", args = ["600"]) {
  const child = spawn(program, args, { cwd: folder.dir, env: folder.world.env });
  const ended = new Promise((resolve) => child.on("exit", resolve));
  const stop = async () => {
    child.kill();
    await ended;
  };
  onTestFinished(stop);
  return { pid: child.pid, stop };
}
