import fs from "node:fs";
import { describe, expect } from "vitest";
import { gatedVerify, sessionWith, tip } from "../support/landing.ts";
import { test } from "../support/world.ts";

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
    await ann.refused("INVALID_COMMIT_MESSAGE", "land", "--squash", "-m", " ");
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
    delete repo.env.HEDGEROW_DATABASE_URL;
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
