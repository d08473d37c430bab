import fs from "node:fs";
import { describe, expect } from "vitest";
import { test, until } from "../support/world.ts";

const tip = (repo) => repo.git("rev-parse", "main");

/** A check that logs each run, and waits until the test opens the gate. */
function gatedVerify(repo, check = "true") {
  const [runs, gate] = [repo.top.path("runs"), repo.top.path("gate")];
  repo.configure({
    verify: `echo $HEDGEROW_COMMIT >> '${runs}'; until [ -e '${gate}' ]; do sleep 0.05; done; ${check}`,
  });
  const list = () => (fs.existsSync(runs) ? repo.top.read("runs").trim().split("\n") : []);
  return {
    runs: list,
    started: (count = 1) => until(() => list().length >= count),
    open: () => repo.top.write({ gate: "" }),
  };
}

const queued = (repo, count) => until(async () => (await repo.run("queue")).total === count);

async function sessionWith(repo, branch, files) {
  const session = await repo.session(branch);
  await session.commit(files, `work of ${branch}`);
  return session;
}

describe("merging", () => {
  test("it fast-forwards when it can, updates the checkout and closes the session", async ({ repo }) => {
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n" });
    const head = ann.git("rev-parse", "HEAD");
    expect(await ann.run("land")).toMatchObject({ landed_sha: head, target: "main", verified: false, closed: true });
    expect([tip(repo), repo.read("src/b.ts"), repo.git("status", "--porcelain"), ann.exists()]).toEqual([
      head,
      "ann\n",
      "",
      false,
    ]);
    expect(await repo.run("land", "ann")).toMatchObject({ landed_sha: head, idempotent: true, closed: true });
  });

  test("it makes a merge commit when the target has moved", async ({ repo }) => {
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n" });
    const parents = `${repo.gitCommit({ "README.md": "moved\n" })} ${ann.git("rev-parse", "HEAD")}`;
    await ann.run("land");
    expect(repo.git("log", "-1", "--format=%P %an %s")).toBe(`${parents} Test Merge branch 'ann' into main`);
  });

  test("a squash is one commit, and a kept session can squash again", async ({ repo }) => {
    const start = tip(repo);
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "one\n" });
    await ann.commit({ "src/b.ts": "two\n" }, "second");
    expect(await ann.run("land", "--squash", "--keep")).toMatchObject({ closed: false });
    expect(repo.git("log", "--format=%B", `${start}..`)).toBe("work of ann\n\n* second");

    await ann.commit({ "src/b.ts": "three\n" });
    expect(await ann.run("land", "--squash", "-m", "Third")).toMatchObject({ closed: true });
    expect([repo.git("log", "--format=%s", `${start}..`), repo.read("src/b.ts")]).toEqual([
      "Third\nwork of ann",
      "three\n",
    ]);
  });

  test("a conflict names its paths, and the offered sync leads to a landing", async ({ repo }) => {
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n" });
    const before = repo.gitCommit({ "src/b.ts": "owner\n" });
    const { details } = await ann.refused("LAND_CONFLICT", "land");
    expect([details.paths, tip(repo)]).toEqual([["src/b.ts"], before]);

    await ann.refused("SYNC_CONFLICT", ...details.next_actions[0].argv);
    await ann.commit({ "src/b.ts": "both\n" });
    await ann.run("land");
    expect(repo.read("src/b.ts")).toBe("both\n");
  });

  test("it needs a clean worktree, and refuses commits in a sibling's claims", async ({ repo }) => {
    const [ann, bob] = await repo.sessions("ann", "bob");
    await bob.claim("README.md");
    ann.write({ "README.md": "not mine\n" });
    await ann.refused("DIRTY_WORKTREE", "land");
    ann.gitCommit();
    expect((await ann.refused("RESOURCE_CLAIM_CONFLICT", "land")).details.owner_branch).toBe("bob");
  });

  test("it lands on a target that is checked out nowhere, and in a bare repository", async ({ repo }) => {
    repo.git("branch", "next");
    const ann = await repo.session("ann", "--target", "next");
    const { commit_sha } = await ann.commit({ "src/b.ts": "ann\n" });
    await ann.run("land");
    expect([repo.git("rev-parse", "next"), repo.read("src/b.ts")]).toEqual([commit_sha, "b\n"]);

    repo.configure({ verify: "test -f new.txt" });
    repo.top.git("clone", "-q", "--bare", "repo", "bare.git");
    const bare = repo.top.at("bare.git");
    const bob = repo.at((await bare.run("session", "create", "bob")).worktree);
    bob.gitCommit({ "new.txt": "x\n" });
    expect(await bob.run("land")).toMatchObject({
      verified: true,
      closed: true,
      landed_sha: bare.git("rev-parse", "main"),
    });
  });

  test("--push sends the target, and a failed push does not undo the landing", async ({ repo }) => {
    const origin = repo.addOrigin();
    origin.write({ "hooks/pre-receive": "#!/bin/sh\nexit 1\n" }, 0o755);
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n" });
    const { details } = await ann.refused("PUSH_FAILED", "land", "--push");
    expect(details.landed_sha).toBe(tip(repo));

    fs.rmSync(origin.path("hooks/pre-receive"));
    expect(await repo.run(...details.next_actions[0].argv)).toMatchObject({ pushed: true });
    expect(origin.git("rev-parse", "main")).toBe(tip(repo));
  });
});

describe("the owner's checkout", () => {
  const obstacles = {
    "an edit": (repo) => repo.write({ "src/b.ts": "owner\n" }),
    "a staged edit": (repo) => [repo.write({ "src/b.ts": "owner\n" }), repo.git("add", "-A")],
    "a hidden edit": (repo) => [
      repo.git("update-index", "--assume-unchanged", "src/b.ts"),
      repo.write({ "src/b.ts": "owner\n" }),
    ],
    "an untracked file": (repo) => repo.write({ "new/file.ts": "owner\n" }),
    "an ignored file": (repo) => repo.write({ ".git/info/exclude": "new/\n", "new/file.ts": "owner\n" }),
    "an ignored file where a folder must go": (repo) => repo.write({ ".git/info/exclude": "new\n", new: "owner\n" }),
    "an ignored folder where a file must go": (repo) =>
      repo.write({ ".git/info/exclude": "new/\n", "new/file.ts/deep": "owner\n" }),
  };
  for (const [name, place] of Object.entries(obstacles)) {
    test(`${name} in the way is TARGET_DIRTY`, async ({ repo }) => {
      const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n", "new/file.ts": "ann\n" });
      const before = tip(repo);
      place(repo);
      const { details } = await ann.refused("TARGET_DIRTY", "land");
      expect([tip(repo), ...details.paths.map((file) => repo.read(file))]).toEqual([before, "owner\n"]);
    });
  }

  test("other uncommitted work stays as it is, staged or not", async ({ repo }) => {
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n" });
    repo.write({ "README.md": "staged\n", ".env": "A=1\n" });
    repo.git("add", "README.md");
    repo.write({ "README.md": "edited\n", "notes.txt": "x\n" });
    await ann.run("land");
    expect([repo.git("status", "--porcelain"), repo.git("show", ":README.md"), repo.read(".env")]).toEqual([
      "MM README.md\n?? notes.txt",
      "staged",
      "A=1\n",
    ]);
  });

  test("a commit made during the check is kept, and the merge is checked again", async ({ repo }) => {
    const verify = gatedVerify(repo);
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n" });
    const landing = ann.run("land");
    await verify.started();
    repo.gitCommit({ "README.md": "meanwhile\n" });
    verify.open();
    const { landed_sha } = await landing;
    expect([verify.runs().length, verify.runs()[1], repo.read("README.md"), repo.read("src/b.ts")]).toEqual([
      2,
      landed_sha,
      "meanwhile\n",
      "ann\n",
    ]);
  });

  test("a hook that refuses the ref leaves the checkout as it was", async ({ repo }) => {
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n", "new/file.ts": "x\n" });
    repo.hook("reference-transaction", '[ "$1" != prepared ] || ! grep -q refs/heads/main');
    await ann.refused("GIT_COMMAND_FAILED", "land");
    expect([repo.git("status", "--porcelain"), repo.exists("new")]).toEqual(["", false]);
  });
});

describe("verify", () => {
  test("it runs on exactly the merged tree, after setup, with nothing left from the last run", async ({ repo }) => {
    repo.write({ ".worktreeinclude": ".env\n", ".env": "A=1\n", ".gitignore": ".env\nnode_modules/\ndist/\n" });
    const verify =
      'test -f .env -a -f node_modules/ok -a ! -e dist -a ! -e stray && git diff --quiet HEAD && mkdir dist && touch dist/x stray && echo x >> README.md && test -n "$HEDGEROW_PORT"';
    repo.configure({ setup: "mkdir -p node_modules && echo run >> node_modules/ok", verify });
    for (const name of ["ann", "bob"])
      expect(await (await sessionWith(repo, name, { [name]: "x\n" })).run("land")).toMatchObject({ verified: true });
    expect(repo.top.read("repo.worktrees/.hedgerow-work/verify-main/node_modules/ok")).toBe("run\nrun\n");
  });

  test("a failure gives the log, and the session and target stay", async ({ repo }) => {
    repo.configure({ verify: "echo the reason; exit 7" });
    const ann = await sessionWith(repo, "ann", { "hedgerow.json": '{"verify":"true"}' });
    const before = tip(repo);
    const { details } = await ann.refused("VERIFY_FAILED", "land");
    expect(details).toMatchObject({ exit_code: 7, output: "the reason" });
    expect([fs.readFileSync(details.log_path, "utf8"), tip(repo), ann.exists()]).toEqual([
      "the reason\n",
      before,
      true,
    ]);
  });

  test("waiting entries are checked as one batch, and halving finds the culprit", async ({ repo }) => {
    const verify = gatedVerify(repo, "test ! -f bad");
    const names = ["first", "a", "b", "c", "bad", "d", "e", "f", "g"];
    const landings = [];
    for (const name of names) {
      const session = await sessionWith(repo, name, { [name]: "x\n" });
      landings.push(
        session.run("land").then(
          () => "landed",
          (failure) => failure.code,
        ),
      );
      await queued(repo, landings.length);
      await verify.started();
    }
    expect((await repo.run("queue")).entries.map(({ state }) => state)).toEqual([
      "checking",
      ...Array(8).fill("waiting"),
    ]);
    verify.open();
    expect(await Promise.all(landings)).toEqual(names.map((name) => (name === "bad" ? "VERIFY_FAILED" : "landed")));
    expect(verify.runs().length).toBeLessThanOrEqual(6);
    for (const sha of repo.git("log", "-g", "--format=%H", "main").split("\n").slice(0, -2))
      expect(verify.runs()).toContain(sha);
  });

  test("an entry that only conflicts with a failing one still lands", async ({ repo }) => {
    const verify = gatedVerify(repo, "! grep -q bad src/b.ts");
    const landings = [];
    for (const [name, files] of Object.entries({
      first: { first: "x" },
      bad: { "src/b.ts": "bad\n" },
      good: { "src/b.ts": "good\n" },
    })) {
      const session = await repo.session(name);
      session.gitCommit(files);
      landings.push(session.run("land").catch((failure) => failure));
      await queued(repo, landings.length);
      await verify.started();
    }
    verify.open();
    expect((await Promise.all(landings)).map(({ code }) => code)).toEqual([undefined, "VERIFY_FAILED", undefined]);
    expect(repo.read("src/b.ts")).toBe("good\n");
  });

  test("only the submitted commit lands, and a blocked close does not undo it", async ({ repo }) => {
    const verify = gatedVerify(repo);
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n" });
    const landing = ann.run("land");
    await verify.started();
    await ann.commit({ "later.txt": "x\n" });
    verify.open();
    expect(await landing).toMatchObject({ closed: false, warnings: [expect.stringContaining("stays open")] });
    expect([repo.read("src/b.ts"), repo.exists("later.txt")]).toEqual(["ann\n", false]);
  });

  test("a hanging check ends at its deadline", async ({ repo }) => {
    repo.configure({ verify: "echo stuck; sleep 600", timeout: 1 });
    const ann = await sessionWith(repo, "ann", { "src/b.ts": "ann\n" });
    expect((await ann.refused("VERIFY_FAILED", "land")).details).toMatchObject({ stopped: "timeout", output: "stuck" });
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    test(`after ${signal} to the leader, its check ends and a follower takes over`, async ({ repo }) => {
      repo.configure({ verify: `test ! -f hang || { sleep 600 & echo $! > '${repo.top.path("pid")}'; wait; }` });
      const [ann, bob] = [await sessionWith(repo, "ann", { hang: "x" }), await sessionWith(repo, "bob", { fine: "x" })];
      const leader = ann.cli("land");
      const pid = await until(() => repo.top.exists("pid") && repo.top.read("pid").trim());
      const follower = bob.cli("land");
      await queued(repo, 2);
      process.kill(leader.pid, signal);

      expect((await follower).json).toMatchObject({ verified: true, closed: true });
      if (signal === "SIGINT")
        expect((await leader).json).toMatchObject({ code: "CANCELLED", details: { log_path: expect.any(String) } });
      await until(() => !fs.existsSync(`/proc/${pid}/cwd`));
      expect([repo.exists("hang"), repo.exists("fine"), (await repo.run("queue")).total]).toEqual([false, true, 0]);
    });
  }

  test("a follower that leaves takes its hanging change out of the leader's batch", async ({ repo }) => {
    const verify = gatedVerify(repo, "test ! -f hang || sleep 600");
    const [ann, bob, cy] = [
      await sessionWith(repo, "ann", { a: "x" }),
      await sessionWith(repo, "bob", { b: "x" }),
      await sessionWith(repo, "cy", { hang: "x" }),
    ];
    const first = ann.run("land");
    await verify.started();
    const second = bob.run("land");
    const hanging = cy.cli("land");
    await queued(repo, 3);
    process.kill(hanging.pid, "SIGSTOP");
    verify.open();
    await first;
    await verify.started(2);
    process.kill(hanging.pid, "SIGKILL");
    expect(await second).toMatchObject({ verified: true, batch_size: 1 });
  });
});

describe("shared files", () => {
  const shared = {
    "CHANGELOG.md": { merge: "union" },
    "deps.lock": { regenerate: "cat *.dep > deps.lock; touch litter" },
  };

  test("they need no claim, block nobody, and land by their rule", async ({ repo }) => {
    repo.write({ "CHANGELOG.md": "start\n", "deps.lock": "" });
    repo.configure({ shared });
    const sessions = await repo.sessions("ann", "bob");
    for (const session of sessions) {
      await session.run("authorize", "--operation", "commit", "--resource", "deps.lock");
      await session.run("session", "claim", "CHANGELOG.md", `${session.branch}.dep`);
      session.write({
        "CHANGELOG.md": `start\n${session.branch}\n`,
        [`${session.branch}.dep`]: `${session.branch}\n`,
        "deps.lock": `${session.branch}\n`,
      });
      expect((await session.run("checkpoint")).out_of_claim).toEqual([]);
      expect((await session.run("commit", "--all-claimed", "-m", "x")).resources).toContain("deps.lock");
    }
    expect((await repo.run("forecast")).conflicts).toEqual([]);
    for (const session of sessions) await session.run("land");
    expect([repo.read("CHANGELOG.md"), repo.read("deps.lock"), repo.exists("litter")]).toEqual([
      "start\nann\nbob\n",
      "ann\nbob\n",
      false,
    ]);
    expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
  });

  test("a failing regenerate gives its log and moves nothing", async ({ repo }) => {
    repo.write({ "deps.lock": "start\n" });
    repo.configure({ shared: { "*.lock": { regenerate: "echo no registry; false" } } });
    const ann = await sessionWith(repo, "ann", { "deps.lock": "ann\n" });
    const before = repo.gitCommit({ "deps.lock": "owner\n" });
    expect((await ann.refused("LAND_CONFLICT", "land")).details).toMatchObject({
      paths: ["deps.lock"],
      output: "no registry",
    });
    expect(tip(repo)).toBe(before);
  });
});
