import { execFileSync, spawn } from "node:child_process";
import { setMaxListeners } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as v from "valibot";
import { test as base, expect, inject } from "vitest";
import { expiryFrom, openLeases, putLease } from "../../src/claims/lease-table.ts";
import { readFlags } from "../../src/cli/flags.ts";
import { splitInvocation } from "../../src/cli/invocation.ts";
import { loadCommand } from "../../src/commands/catalog.ts";
import { execute } from "../../src/commands/execute.ts";
import { COMMON_CODES } from "../../src/contract/codes.ts";
import { failure, success } from "../../src/contract/envelope.ts";
import { openStore } from "../../src/store/open.ts";

export const CLI = path.resolve(import.meta.dirname, "../../dist/hedgerow.cjs");

/** In the tests that run on both engines, `repo` has joined a team when this is set. */
export const IS_POSTGRES = inject("engine") === "postgres";

export const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join("");

const FILES = {
  "src/a.ts": numbered(30),
  "src/b.ts": "b\n",
  "README.md": "hi\n",
  ".gitignore": ".env\nnode_modules/\n",
};

const GIT_CONFIG = `[user]
name = Test
email = test@example.com
[protocol "file"]
allow = always
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
`;

export function hasProgram(name) {
  return process.env.PATH.split(path.delimiter).some((folder) => fs.existsSync(path.join(folder, name)));
}

/** Polls until `check` gives something truthy, and returns that. */
export async function until(check, timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; ) {
    const found = await check();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  throw new Error(`Never came true: ${check}`);
}

/** A folder in a world: the main checkout, a worktree, or any other. */
export class Folder {
  constructor(world, dir) {
    this.world = world;
    this.dir = dir;
  }

  path(...parts) {
    return path.join(this.dir, ...parts);
  }

  at(...parts) {
    return new Folder(this.world, path.resolve(this.dir, ...parts));
  }

  write(files, mode) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), text, { mode });
    }
  }

  replace(file, from, to) {
    expect(this.read(file)).toContain(from);
    this.write({ [file]: this.read(file).replace(from, to) });
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  exists(file = "") {
    return fs.lstatSync(this.path(file), { throwIfNoEntry: false }) !== undefined;
  }

  git(...args) {
    return execFileSync("git", args, {
      cwd: this.dir,
      env: this.world.env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 28,
    }).trimEnd();
  }

  /** Writes and commits with plain Git. Returns the commit. */
  gitCommit(files = {}, message = "change") {
    this.write(files);
    this.git("add", "-A");
    this.git("commit", "-qm", message);
    return this.git("rev-parse", "HEAD");
  }

  /**
   * Runs a command in this process. It resolves with the success envelope or rejects with the failure one,
   * and fails the test when either breaks the command's declaration.
   */
  async run(...argv) {
    const { name, args, cwd } = splitInvocation(argv, this.dir);
    const command = await loadCommand(name);
    let result;
    try {
      result = await execute(this.world.context(cwd), command, readFlags(command, args));
    } catch (refusal) {
      expect(refusal.code, refusal.details?.stack).not.toBe("INTERNAL_ERROR");
      expect([...command.codes, ...COMMON_CODES], `${name} does not declare the code`).toContain(refusal.code);
      throw Object.assign(new Error(), failure(name, refusal));
    }
    expect(v.parse(command.result, result), `${name} does not declare a field`).toEqual(result);
    return JSON.parse(JSON.stringify(success(name, result)));
  }

  /** Runs a command that must be refused with `code`, and returns the failure envelope. */
  async refused(code, ...argv) {
    const outcome = await this.run(...argv).catch((error) => (error.ok === false ? error : Promise.reject(error)));
    expect({ ok: outcome.ok, code: outcome.code }, outcome.message).toEqual({ ok: false, code });
    return outcome;
  }

  /** Starts the built CLI as the leader of a process group. The promise carries its `pid`. */
  start(argv, { env, input = "", through = [] } = {}) {
    const [program, ...args] = [...through, process.execPath, CLI, ...argv];
    const child = spawn(program, args, {
      cwd: this.dir,
      env: { ...this.world.env, ...env },
      detached: true,
    });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    this.world.groups.add(child.pid);
    const ended = new Promise((resolve) => {
      child.on("close", (status, signal) => {
        const json =
          argv.includes("--json") && status !== null && !argv.includes("--follow")
            ? JSON.parse(output.stdout)
            : undefined;
        resolve({ ...output, status, signal, json });
      });
    });
    return Object.assign(ended, { pid: child.pid, output });
  }

  /** Runs the built CLI with `--json`. */
  cli(...argv) {
    return this.start([...argv, "--json"]);
  }
}

export function realGit() {
  return execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
}

export class Session extends Folder {
  constructor(world, record) {
    super(world, record.worktree);
    this.record = record;
    this.id = record.session_id;
    this.branch = record.branch;
  }

  claim(resource, mode = "exclusive-write") {
    return this.run("session", "claim", "--resource", resource, "--mode", mode);
  }

  /** Writes and commits through Hedgerow, taking the claims. */
  commit(files, message = "change") {
    this.write(files);
    return this.run("commit", "--all", "-m", message);
  }

  /** Runs `session <verb>` on this session from the main checkout. */
  verb(verb, ...flags) {
    return this.world.run("session", verb, this.id, ...flags);
  }
}

/** A repository with a home and an environment of its own. It is its main checkout's folder. */
export class World extends Folder {
  /** The commands that were started in the background, as `[cwd, argv]`. `settle` runs them. */
  detached = [];
  groups = new Set();
  stores = [];
  /** Added to the clock of commands run in this process. */
  clockSkewMs = 0;
  interrupt = new AbortController();

  constructor(files = FILES, initFlags = []) {
    const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hedgerow-test-")));
    super(undefined, path.join(top, "repo"));
    this.world = this;
    setMaxListeners(0, this.interrupt.signal);
    this.top = this.at(top);
    const home = this.top.path("home");
    this.env = {
      PATH: process.env.PATH,
      HOME: home,
      CLAUDE_CONFIG_DIR: `${home}/.claude`,
      CODEX_HOME: `${home}/.codex`,
      GIT_CONFIG_NOSYSTEM: "1",
      LANG: "C.UTF-8",
    };
    this.top.write({ "home/.gitconfig": GIT_CONFIG });
    this.top.git("init", "-q", ...initFlags, "repo");
    this.gitCommit(files, "start");
  }

  context(cwd) {
    return {
      cwd,
      env: this.env,
      signal: this.interrupt.signal,
      actor: "test",
      launcher: [process.execPath, CLI],
      now: () => new Date(Date.now() + this.clockSkewMs),
      progress: () => {},
      detach: (folder, argv) => this.detached.push([folder, argv]),
    };
  }

  async openStore(migrations?) {
    const ctx = { ...this.context(this.dir), databaseUrl: this.env.HEDGEROW_DATABASE_URL };
    const { store } = await openStore(ctx, this.path(".git/hedgerow"), true, migrations);
    this.stores.push(store);
    return store;
  }

  /** Makes the store see time pass. A database has its own clock, so there the leases are made older instead. */
  async passTime(ms) {
    this.clockSkewMs += ms;
    if (!IS_POSTGRES) return;
    await (await this.openStore()).write(async (tx) => {
      for (const lease of await openLeases(tx))
        await putLease(tx, { ...lease, expires_at: expiryFrom(lease.expires_at, -ms / 1000) });
    });
  }

  async settle() {
    for (const [folder, argv] of this.detached.splice(0)) await this.at(folder).run(...argv);
  }

  async session(branch, ...flags) {
    return new Session(this, await this.run("session", "create", branch, ...flags));
  }

  sessions(...branches) {
    return Promise.all(branches.map((branch) => this.session(branch)));
  }

  configure(config) {
    this.gitCommit({ "hedgerow.json": JSON.stringify(config) }, "configure");
  }

  hook(name, script) {
    this.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` }, 0o755);
  }

  addOrigin() {
    this.top.git("clone", "-q", "--bare", this.dir, "origin.git");
    this.git("remote", "add", "origin", this.top.path("origin.git"));
    this.git("fetch", "-q", "origin");
    return this.top.at("origin.git");
  }

  /** Puts a shell script in front of Git. It gets Git's arguments, and the real one is `$GIT`. */
  wrapGit(script) {
    this.top.write({ "bin/git": `#!/bin/sh\nGIT='${realGit()}'\n${script}\nexec "$GIT" "$@"\n` }, 0o755);
    this.env.PATH = `${this.top.path("bin")}${path.delimiter}${process.env.PATH}`;
  }

  remove() {
    for (const store of this.stores) store.close();
    for (const group of this.groups) {
      try {
        process.kill(-group, "SIGKILL");
      } catch {
        // It has ended.
      }
    }
    fs.rmSync(this.top.dir, { recursive: true, force: true, maxRetries: 10 });
  }
}

export const test = base.extend({
  /** Makes further worlds, which are removed with the test. */
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  makeWorld: async ({}, use) => {
    const made = [];
    await use((...args) => made[made.push(new World(...args)) - 1]);
    for (const world of made) world.remove();
  },
  repo: async ({ makeWorld, skip }, use) => {
    skip(IS_POSTGRES && !inject("databaseUrl"), "needs PostgreSQL");
    const world = makeWorld();
    if (IS_POSTGRES) {
      world.env.HEDGEROW_DATABASE_URL = inject("databaseUrl");
      await world.run("team", "join", "--team", world.top.dir, "--host", "local");
    }
    await use(world);
  },
});
