import { execFileSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import { describe, expect, vi } from "vitest";
import { test, until } from "../support/world.ts";

describe(".worktreeinclude", () => {
  test("it copies the selected ignored files with their modes, and nothing else", async ({ repo }) => {
    repo.gitCommit({
      ".gitignore": ".env*\nnode_modules/\nkeys/\nother.log\n",
      ".worktreeinclude": "\uFEFF.env*\r\n\r\n!.env.prod\r\nkeys/\r\nuntracked.txt\r\n",
    });
    repo.write({
      ".env": "A\n",
      "src/.env": "B\n",
      ".env.prod": "C\n",
      "node_modules/pkg/.env": "D\n",
      "other.log": "",
      "untracked.txt": "",
    });
    repo.write({ "keys/:id": "secret\n" }, 0o600);
    fs.chmodSync(repo.path("keys"), 0o700);
    const ann = await repo.session("ann");
    expect(ann.git("ls-files", "--others").split("\n")).toEqual([".env", "keys/:id", "src/.env"]);
    expect(["keys", "keys/:id"].map((name) => fs.statSync(ann.path(name)).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test("node_modules is copied when named, and its links stay inside the worktree", async ({ repo }) => {
    repo.gitCommit({ ".worktreeinclude": "node_modules\n", ".gitignore": "node_modules\n" });
    repo.write({ "node_modules/pkg/index.js": "x\n" });
    fs.symlinkSync(repo.path("src"), repo.path("node_modules/own"));
    fs.symlinkSync(repo.path("node_modules"), repo.path("src/node_modules"));
    const ann = await repo.session("ann");
    expect([
      ann.read("node_modules/pkg/index.js"),
      fs.realpathSync(ann.path("node_modules/own")),
      ann.exists("src/node_modules"),
    ]).toEqual(["x\n", ann.path("src"), false]);
  });

  test("a file that the session's own branch does not ignore is not copied", async ({ repo }) => {
    repo.write({ ".gitignore": "secret\n", ".worktreeinclude": "secret\n", secret: "x\n" });
    expect((await repo.session("ann")).exists("secret")).toBe(false);
  });
});

describe("setup", () => {
  test("it runs in the worktree with the session's variables", async ({ repo }) => {
    repo.configure({ setup: "mkdir node_modules; env | grep ^HEDGEROW_ | sort > node_modules/env" });
    const ann = await repo.session("ann");
    const { env } = await ann.run("session", "env");
    expect(env).toMatchObject({
      HEDGEROW_SESSION_ID: ann.id,
      HEDGEROW_PORT: String(ann.record.port),
      HEDGEROW_WORKTREE: ann.dir,
    });
    expect(ann.read("node_modules/env")).toBe(
      Object.entries(env)
        .map(([name, value]) => `${name}=${value}\n`)
        .sort()
        .join(""),
    );
  });

  test("`session env` prints lines that a shell can evaluate", async ({ repo }) => {
    const ann = await repo.session("it's-$HOME;x");
    const { stdout } = await ann.start(["session", "env"]);
    expect(execFileSync("sh", ["-c", `${stdout}printf %s "$HEDGEROW_BRANCH"`], { encoding: "utf8" })).toBe(
      "it's-$HOME;x",
    );
  });

  test("after a failure the session stays, and `session setup` resumes", async ({ repo }) => {
    repo.configure({ setup: `echo installing; test -f '${repo.top.path("fixed")}'` });
    const { details } = await repo.refused("SETUP_FAILED", "session", "create", "ann");
    expect([details.output, fs.readFileSync(details.log_path, "utf8")]).toEqual(["installing", "installing\n"]);
    expect((await repo.run("status")).sessions).toMatchObject([
      { session_id: details.session_id, state: "active", condition: "setup failed" },
    ]);

    repo.top.write({ fixed: "" });
    expect(await repo.run(...details.next_actions[0].argv)).toMatchObject({ setup: "done" });
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    test(`a hanging setup blocks nobody, and ${signal} ends all its processes`, async ({ repo }) => {
      repo.configure({
        setup: `test $HEDGEROW_BRANCH = bob || { sleep 600 & echo $! > '${repo.top.path("pid")}'; wait; }`,
      });
      const creating = repo.cli("session", "create", "ann");
      const pid = await until(() => repo.top.exists("pid") && repo.top.read("pid").trim());
      await repo.session("bob");
      await repo.run("session", "claim", "x", "--session", "ann");
      process.kill(creating.pid, signal);
      const { json } = await creating;
      if (signal === "SIGINT")
        expect(json).toMatchObject({ code: "CANCELLED", details: { safe_actions: ["resume-setup"] } });
      await until(() => !fs.existsSync(`/proc/${pid}/cwd`));
      expect((await repo.run("session", "show", "ann")).setup).toBe(signal === "SIGINT" ? "failed" : "pending");
    });
  }
});

describe("ports", () => {
  test("each session gets ten that are free and that no other holds, also after a restore", async ({ repo }) => {
    const busy = net.createServer().listen(20_003, "127.0.0.1");
    // With no randomness every search starts at the first block. Ids stay apart by their time.
    const random = vi.spyOn(Math, "random").mockImplementation(() => (process.hrtime()[1] % 1000) / 1e7);
    try {
      const ann = await repo.session("ann");
      await ann.verb("close");
      random.mockRestore();
      const others = await repo.sessions("bob", "cy", "di");
      const ports = [...others.map(({ record }) => record.port), (await ann.verb("restore")).port];
      expect(ann.record.port).toBeGreaterThan(20_000);
      expect(new Set(ports.map((port) => Math.floor(port / 10))).size).toBe(4);
    } finally {
      random.mockRestore();
      busy.close();
    }
  });
});

describe("reserve", () => {
  test("a number is above any here, in a sibling or on the target, and is never given twice", async ({ repo }) => {
    const [ann, bob] = await repo.sessions("ann", "bob");
    expect(await ann.run("reserve", "db")).toMatchObject({ number: 1 });
    repo.gitCommit({ "db/0007_users.sql": "", "db/utf16.txt": "" });
    repo.git("switch", "-q", "--detach", "HEAD~");
    expect(await ann.run("reserve", "db/")).toMatchObject({ number: 8, padded: "0008" });
    bob.write({ "db/V20__by_hand.sql": "" });
    const numbers = await Promise.all(
      [ann, bob, ann, bob].map(async (session) => (await session.at("src").cli("reserve", "../db")).json.number),
    );
    expect(numbers.sort()).toEqual([21, 22, 23, 24]);
    await bob.verb("discard");
    expect((await ann.run("reserve", "db")).number).toBe(25);
    await ann.refused("CLAIM_PATH_TRAVERSAL", "reserve", "../elsewhere");
  });
});

describe("spares", () => {
  const setup = "mkdir -p node_modules; echo $HEDGEROW_PORT >> node_modules/runs";

  test("create takes a spare, moves it to the base and sets it up again", async ({ repo }) => {
    repo.write({ ".worktreeinclude": ".env\n", ".env": "old\n" });
    repo.configure({ setup });
    expect(await repo.run("spares", "fill", "--count", "2")).toMatchObject({ created: 2 });
    expect(await repo.run("spares", "fill", "--count", "2")).toMatchObject({ created: 0 });
    const base = repo.gitCommit({ "src/b.ts": "newer\n", ".env": "new\n" });

    const sessions = await repo.sessions("ann", "bob", "cy");
    expect(sessions.filter(({ record }) => record.from_spare)).toHaveLength(2);
    for (const session of sessions) {
      expect([
        session.git("rev-parse", "HEAD"),
        session.git("status", "--porcelain", "--branch"),
        session.read(".env"),
      ]).toEqual([base, `## ${session.branch}`, "new\n"]);
      expect(session.read("node_modules/runs")).toBe(
        `${session.record.port}\n`.repeat(session.record.from_spare ? 2 : 1),
      );
      await session.commit({ [session.branch]: "x\n" });
      await session.run("land");
    }
    await repo.run("doctor");
    expect(await repo.run("spares", "clear")).toMatchObject({ removed: 0 });
  });

  test("a configured pool refills in the background, and clear empties it", async ({ repo }) => {
    repo.configure({ spares: 1 });
    await repo.session("ann");
    await repo.settle();
    expect((await repo.session("bob")).record.from_spare).toBe(true);
    await repo.settle();
    expect(await repo.run("spares", "clear")).toMatchObject({ removed: 1 });
    expect(repo.git("worktree", "list").split("\n")).toHaveLength(3);
  });

  test("a spare that someone worked in is neither taken nor deleted", async ({ repo }) => {
    const spare = repo.at((await repo.run("spares", "fill")).spares[0]);
    spare.write({ "mine.txt": "work\n" });
    expect((await repo.session("ann")).record.from_spare).toBe(false);
    expect(await repo.run("spares", "clear")).toMatchObject({
      removed: 0,
      warnings: [expect.stringContaining(spare.dir)],
    });
    expect(spare.read("mine.txt")).toBe("work\n");
  });

  test("a failed setup or create leaves no spare behind", async ({ repo }) => {
    await repo.run("spares", "fill");
    repo.hook("post-checkout", "exit 1");
    await repo.refused("GIT_COMMAND_FAILED", "session", "create", "ann");
    repo.configure({ setup: "false" });
    await repo.refused("SETUP_FAILED", "spares", "fill");
    expect([
      repo.git("worktree", "list").split("\n").length,
      fs.readdirSync(repo.top.path("repo.worktrees/.hedgerow-work")),
    ]).toEqual([1, []]);
  });
});
