import { spawnSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { executableOf } from "../../src/sandbox/executable.ts";
import { COMPATIBILITY, evaluate, hasBubblewrap, inside, script, succeeded, test } from "../support/sandboxed.ts";
import { CLI } from "../support/world.ts";

const q = JSON.stringify;

async function serve(address) {
  const server = net.createServer((socket) => socket.destroy());
  await new Promise((resolve) => server.listen(address, resolve));
  onTestFinished(() => server.close());
  return server;
}

const connect = (address) =>
  `new Promise((end) => net.connect(${q(address)}).on("connect", () => end("ok")).on("error", ({ code }) => end(code)))`;

describe.skipIf(!hasBubblewrap)("the layers (needs bubblewrap)", () => {
  test("namespaces: all five are its own", async ({ ann }) => {
    const links = ["user", "mnt", "pid", "ipc", "uts"].map((kind) => `/proc/self/ns/${kind}`);
    const theirs = await evaluate(ann, `${q(links)}.map((link) => fs.readlinkSync(link))`);
    expect(theirs).toHaveLength(5);
    expect(theirs.filter((id, index) => id === fs.readlinkSync(links[index]))).toEqual([]);
  });

  test("capabilities: it has none, and can gain none", async ({ ann }) => {
    const status = await evaluate(ann, `fs.readFileSync("/proc/self/status", "utf8")`);
    expect(status.match(/^Cap(Prm|Eff|Bnd|Amb):\s+0+$/gm)).toHaveLength(4);
    expect(status).toMatch(/^NoNewPrivs:\s+1$/m);
  });

  test("seccomp: a call that needs no privilege is refused", async ({ ann }) => {
    const calls = [
      { call: "unshare", args: [0], orExit: 9 },
      { call: "exit_group", args: [0] },
    ];
    ann.write({ probe: executableOf(calls, process.arch) }, 0o755);
    expect(spawnSync(ann.path("probe")).status).toBe(0);
    expect((await inside(ann, ["./probe"])).status).toBe(9);
  });

  test("Landlock: it refuses what the mounts alone allow, where the kernel has it", async ({ repo, ann }) => {
    const { abi } = (await repo.run("doctor")).sandbox.capabilities.find(({ id }) => id === "landlock");
    const address = { path: `\0${path.basename(repo.top.dir)}` };
    await serve(address);
    expect(await evaluate(ann, `attempt(() => fs.writeFileSync("/proc/self/comm", "x"))`)).toBe(
      abi >= 2 ? "EACCES" : "ok",
    );
    expect(await evaluate(ann, connect(address))).toBe(abi >= 6 ? "EPERM" : "ok");
  });

  test.for(["strict", "compatibility"])(
    "files, under %s: only its own are there",
    async (policy, { repo, ann, bob }) => {
      const absent = [bob.dir, repo.path("README.md"), repo.path(".git/hedgerow"), repo.env.HOME, "/etc/shadow"];
      const writable = ["new", "/tmp/new", "/home/hedgerow/new", "/home/hedgerow-shared/new", "/dev/null"];
      const readOnly = ["/new", ".git", "/etc/hosts/", "/run/hedgerow/objects/new", "/run/hedgerow/hooks/pre-commit"];
      const write = `(file) => attempt(() => fs.closeSync(fs.openSync(path.resolve(file), "a")))`;
      const found = await evaluate(
        ann,
        `[${q(absent)}.filter(fs.existsSync), ${q(writable)}.map(${write}), ${q(readOnly)}.map(${write}), fs.readFileSync("/etc/hosts", "utf8")]`,
        ["--runtime-policy", policy],
      );
      expect(found).toEqual([
        [],
        writable.map(() => "ok"),
        readOnly.map(() => expect.stringMatching(/EROFS|EACCES/)),
        fs.readFileSync("/etc/hosts", "utf8"),
      ]);
    },
  );

  test("files: a home lasts and is one session's, the shared one is common, and /tmp is one run's", async ({
    ann,
    bob,
  }) => {
    const places = `[os.homedir(), process.env.HEDGEROW_SHARED_HOME, "/tmp"]`;
    await evaluate(ann, `${places}.map((folder) => fs.writeFileSync(folder + "/note", ""))`);
    const seen = (session) => evaluate(session, `${places}.map((folder) => fs.existsSync(folder + "/note"))`);
    expect([await seen(ann), await seen(bob)]).toEqual([
      [true, true, false],
      [false, true, false],
    ]);
  });

  test("files: a descriptor that the caller left open is closed", ({ repo, ann }) => {
    const run = `exec 200< "$0"; exec "$@" session run -- node -p 'fs.existsSync("/proc/self/fd/200")'`;
    const args = ["-c", run, repo.path("README.md"), process.execPath, CLI];
    expect(spawnSync("bash", args, { cwd: ann.dir, env: repo.env, encoding: "utf8" }).stdout).toBe("false\n");
  });

  test("environment: a safe base, the session's variables and the named ones", async ({ repo, ann }) => {
    repo.configure({ sandbox: { env: ["CONFIGURED"] } });
    const env = { NAMED: "1", CONFIGURED: "2", SECRET: "3" };
    const seen = await evaluate(ann, "process.env", ["--env", "NAMED", "--env", "SET=a=b c", "--env", "UNSET"], {
      env,
    });
    expect(seen).toMatchObject({ NAMED: "1", CONFIGURED: "2", SET: "a=b c", HEDGEROW_WORKTREE: ann.dir });
    expect(
      Object.keys(seen)
        .filter((name) => !/^HEDGEROW_|^PORT$/.test(name))
        .sort()
        .join(" "),
    ).toBe("CONFIGURED GIT_CONFIG_SYSTEM HOME LANG NAMED PATH PWD SET SHELL TMPDIR USER XDG_CACHE_HOME");
  });

  test("network: the host's by default, and none when asked", async ({ ann }) => {
    const address = { host: "127.0.0.1", port: (await serve({ host: "127.0.0.1", port: 0 })).address().port };
    expect(await evaluate(ann, connect(address))).toBe("ok");
    expect(await evaluate(ann, connect(address), ["--network", "none"])).toBe("ECONNREFUSED");
  });

  test("strict: only the declared tools, which --tool adds to", async ({ ann }) => {
    const bare = await succeeded(inside(ann, ["sh", "-c", "command -v cat; echo /usr/bin/ca[t] /bin/ca[t]"]));
    expect(bare).toMatchObject({
      stdout: "/usr/bin/ca[t] /bin/ca[t]\n",
      sandbox: { runtime_policy: "strict", network: "inherited" },
    });
    expect((await succeeded(inside(ann, ["cat", "README.md"], ["--tool", "cat"]))).stdout).toBe("hi\n");
  });

  test("compatibility: the system's and the user's tools, read-only", async ({ repo, ann }) => {
    repo.top.write({ "home/bin/greet": "#!/bin/sh\ncat README.md\n" }, 0o755);
    repo.env.PATH += `:${repo.top.path("home/bin")}`;
    const { stdout } = await inside(
      ann,
      ["sh", "-c", `greet; touch "$(command -v greet)" || ls -A ${repo.env.HOME}`],
      COMPATIBILITY,
    ).then(({ json }) => json);
    expect(stdout).toBe("hi\nbin\n");
  });

  test("--writes claims: claimed folders, files, patterns and new files, and nothing else", async ({ repo }) => {
    repo.gitCommit({ "lib/x.ts": "", "docs/a.md": "", "docs/a.txt": "" });
    const ann = await repo.session("ann");
    for (const resource of ["lib", "src/a.ts", "docs/*.md", "new.ts", "unused.ts"]) await ann.claim(resource);
    await ann.claim("README.md", "read");
    const files = "lib/y.ts src/a.ts docs/a.md new.ts src/b.ts docs/a.txt README.md other.ts";
    const write = `for file in ${files}; do (echo new > $file) || true; done; git add ${files.split(" src/b")[0]}; git commit -qm in`;
    await script(ann, write, "--writes", "claims");
    expect(ann.git("show", "--name-only", "--format=")).toBe("docs/a.md\nlib/y.ts\nnew.ts\nsrc/a.ts");
    expect(ann.git("status", "--porcelain")).toBe("");
  });
});
