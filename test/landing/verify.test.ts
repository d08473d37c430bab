import fs from "node:fs";
import { describe, expect } from "vitest";
import { gatedVerify, queued, sessionWith, tip } from "../support/landing.ts";
import { follow } from "../support/next-actions.ts";
import { putOnPath } from "../support/project.ts";
import { test, until } from "../support/world.ts";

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

  test("the offer to land again keeps the flags", async ({ repo }) => {
    repo.configure({ verify: "test ! -f bad" });
    const ann = await sessionWith(repo, "ann", { bad: "x", good: "x" });
    const refusal = await ann.refused("VERIFY_FAILED", "land", "--squash", "--keep", "--message=-One commit");
    ann.git("rm", "-q", "bad");
    ann.gitCommit();
    expect(await follow(repo, refusal, "land")).toMatchObject({ closed: false });
    expect(repo.git("log", "-2", "--format=%s")).toBe("-One commit\nconfigure");
  });

  test("a check that keeps moving the target does not go round for ever", async ({ repo }) => {
    repo.configure({ verify: 'git -C "$HEDGEROW_REPOSITORY" commit -q --allow-empty -m again' });
    await (await sessionWith(repo, "ann", { ann: "x" })).refused("GIT_STATE_AMBIGUOUS", "land");
    expect(repo.exists("ann")).toBe(false);
  });

  test("a failure is checked again when the target was mended meanwhile", async ({ repo }) => {
    const verify = gatedVerify(repo, "test -f mended");
    const landing = (await sessionWith(repo, "ann", { ann: "x" })).run("land");
    await verify.started();
    repo.gitCommit({ mended: "x" });
    verify.open();
    expect(await landing).toMatchObject({ verified: true });
  });

  test("a session that is discarded during its check does not land", async ({ repo }) => {
    const verify = gatedVerify(repo);
    const before = tip(repo);
    const ann = await sessionWith(repo, "ann", { ann: "x" });
    const landing = repo.run("land", "ann").catch((failure) => failure);
    await verify.started();
    await ann.verb("discard");
    expect([(await landing).ok, tip(repo), (await repo.run("queue")).total]).toEqual([false, before, 0]);
  });

  test("one session that is landed twice at once lands once", async ({ repo }) => {
    const before = tip(repo);
    const ann = await sessionWith(repo, "ann", { ann: "x" });
    const results = await Promise.all([1, 2].map(() => ann.run("land", "--squash")));
    expect(results.map(({ idempotent }) => idempotent).sort()).toEqual([false, true]);
    expect(repo.git("rev-list", "--count", `${before}..main`)).toBe("1");
  });

  test("each target has a queue of its own", async ({ repo }) => {
    const verify = gatedVerify(repo);
    repo.git("branch", "release/1");
    const bob = await repo.session("bob", "--target", "release/1");
    bob.gitCommit({ bob: "x" });
    const landings = [bob.run("land"), (await sessionWith(repo, "ann", { ann: "x" })).run("land")];
    await verify.started(2);
    verify.open();
    await Promise.all(landings);
    expect(repo.git("diff", "--name-status", "--no-renames", "main", "release/1")).toBe("D\tann\nA\tbob");
  });

  test("a check may call Hedgerow, and one that lands is refused instead of waiting for itself", async ({ repo }) => {
    putOnPath(repo);
    repo.configure({
      verify: "hedgerow queue | grep checking && hedgerow land bob --json | grep LOCK_CONTENTION",
      timeout: 30,
    });
    await sessionWith(repo, "bob", { bob: "x" });
    expect(await (await sessionWith(repo, "ann", { ann: "x" })).run("land")).toMatchObject({ verified: true });
    expect(repo.exists("bob")).toBe(false);
  });
});
