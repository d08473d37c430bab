import fs from "node:fs";
import { expect } from "vitest";
import { edited, sessionWith, tip } from "../support/landing.ts";
import { shell } from "../support/project.ts";
import { hasReftable } from "../support/session-states.ts";
import { hasProgram, numbered, test } from "../support/world.ts";

/** Syncs carried work, lands by a verified merge, and leaves `checkout` clean and in step. */
async function roundTrip(repo, checkout = repo, eol = "\n") {
  const ann = repo.at((await repo.run("session", "create", "ann", "--target", "main")).worktree);
  ann.replace("src/a.ts", "line 3", "edit 3");
  checkout.replace("src/a.ts", "line 25", "edit 25");
  checkout.gitCommit();
  expect((await ann.run("session", "sync")).carried_paths).toEqual(["src/a.ts"]);
  ann.gitCommit();
  checkout.gitCommit({ "src/later.ts": `x${eol}` });
  expect(await ann.run("land")).toMatchObject({ verified: true, closed: true, warnings: [] });
  expect([checkout.read("src/a.ts"), checkout.git("status", "--porcelain")]).toEqual([
    edited(3, 25).replaceAll("\n", eol),
    "",
  ]);
}

const VERIFY = { verify: "grep -q 'edit 3' src/a.ts && test -f src/later.ts -a -f far/away" };
const FILES = { "src/a.ts": numbered(30), "far/away": "x\n", "hedgerow.json": JSON.stringify(VERIFY) };

test("SHA-256", ({ makeWorld }) => roundTrip(makeWorld(FILES, ["--object-format=sha256"])));

test.skipIf(!hasReftable)("reftable (needs Git 2.45)", ({ makeWorld }) =>
  roundTrip(makeWorld(FILES, ["--ref-format=reftable"])),
);

test("a sparse checkout is verified whole, and stays sparse", async ({ makeWorld }) => {
  const repo = makeWorld(FILES);
  repo.git("sparse-checkout", "set", "--sparse-index", "src");
  await roundTrip(repo);
  const bob = await repo.session("bob");
  bob.git("sparse-checkout", "disable");
  bob.gitCommit({ "far/away": "bob\n" });
  await bob.run("land");
  expect([repo.exists("far"), repo.git("status", "--porcelain")]).toEqual([false, ""]);
});

test("CRLF", async ({ makeWorld }) => {
  const repo = makeWorld({
    ...FILES,
    "src/a.ts": numbered(30).replaceAll("\n", "\r\n"),
    ".gitattributes": "*.ts text eol=crlf\n",
  });
  await roundTrip(repo, repo, "\r\n");
});

test("a shallow clone, until its history no longer meets the session's", async ({ makeWorld }) => {
  const origin = makeWorld(FILES);
  origin.gitCommit({ second: "x\n" });
  origin.top.git("clone", "-q", "--depth=1", `file://${origin.dir}`, "shallow");
  const repo = origin.top.at("shallow");
  await roundTrip(repo);

  const bob = repo.at((await repo.run("session", "create", "bob")).worktree);
  bob.gitCommit({ bob: "x\n" });
  origin.git("rm", "-q", "second");
  origin.gitCommit();
  repo.git("fetch", "-q", "--depth=1");
  repo.git("reset", "-q", "--hard", "origin/main");
  expect((await bob.refused("LAND_CONFLICT", "land")).message).toContain("--unshallow");
  await bob.refused("SYNC_CONFLICT", "session", "sync");
});

test("a target that is checked out in a linked worktree, which must be found", async ({ makeWorld }) => {
  const repo = makeWorld(FILES);
  repo.git("switch", "-qc", "elsewhere");
  repo.git("worktree", "add", "-q", "../linked", "main");
  await roundTrip(repo, repo.top.at("linked"));
  expect(repo.read("src/a.ts")).toBe(numbered(30));

  const bob = await repo.session("bob", "--target", "main");
  bob.gitCommit({ bob: "x\n" });
  fs.renameSync(repo.top.path("linked"), repo.top.path("moved"));
  await bob.refused("TARGET_DIRTY", "land");
  repo.top.at("moved").git("worktree", "repair");
  await bob.run("land");
  expect(repo.top.exists("moved/bob")).toBe(true);
});

test("a target that is another session's branch", async ({ repo }) => {
  const ann = await sessionWith(repo, "ann", { ann: "x\n" });
  const bob = await repo.session("bob", "--target", "ann");
  await bob.commit({ bob: "x\n" });
  expect(await bob.run("land")).toMatchObject({ closed: true });
  await ann.run("land");
  expect([repo.exists("ann"), repo.exists("bob")]).toEqual([true, true]);
});

test("a target that only the remote has", async ({ repo }) => {
  repo.git("branch", "next");
  const origin = repo.addOrigin();
  repo.git("branch", "-D", "next");
  const ann = await repo.session("ann", "--target", "next");
  const { commit_sha } = await ann.commit({ ann: "x\n" });
  await ann.run("land", "--push");
  expect([repo, origin].map((copy) => copy.git("rev-parse", "refs/heads/next"))).toEqual([commit_sha, commit_sha]);
});

test("a target that is another name for the checked-out branch", async ({ repo }) => {
  repo.git("symbolic-ref", "refs/heads/master", "refs/heads/main");
  const ann = await repo.session("ann", "--target", "master");
  const { commit_sha } = await ann.commit({ ann: "x\n" });
  await ann.run("land");
  expect([tip(repo), repo.git("status", "--porcelain")]).toEqual([commit_sha, ""]);
});

test("a submodule's pointer moves again while its checkout lags, and nothing in it is touched", async ({
  repo,
  makeWorld,
}) => {
  const library = makeWorld();
  repo.git("submodule", "add", "-q", library.dir, "lib");
  repo.gitCommit();
  repo.write({ "lib/README.md": "owner\n" });
  for (const branch of ["ann", "bob"]) {
    const [session, pointer] = [await repo.session(branch), library.gitCommit({ "README.md": branch })];
    session.git("update-index", "--cacheinfo", `160000,${pointer},lib`);
    session.git("commit", "-qm", "update");
    await session.run("land");
    expect([repo.git("rev-parse", ":lib"), repo.read("lib/README.md")]).toEqual([pointer, "owner\n"]);
  }
});

test.skipIf(!hasProgram("git-lfs"))("LFS (needs git-lfs)", async ({ repo }) => {
  repo.git("lfs", "install", "--local");
  repo.write({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "big.bin": "old\n" });
  repo.configure({ verify: "grep -qx new big.bin" });
  const bob = await repo.session("bob");
  await (await sessionWith(repo, "ann", { "big.bin": "new\n" })).run("land", "--squash");
  await bob.run("session", "sync");
  expect([repo.read("big.bin"), bob.read("big.bin"), repo.git("status", "--porcelain")]).toEqual([
    "new\n",
    "new\n",
    "",
  ]);
});

test.skipIf(!hasProgram("ssh-keygen"))("merges are signed, or not made (needs ssh-keygen)", async ({ repo }) => {
  const ann = await sessionWith(repo, "ann", { ann: "x\n" });
  const before = repo.gitCommit({ moved: "x\n" });
  for (const [key, value] of Object.entries({
    "commit.gpgsign": "true",
    "gpg.format": "ssh",
    "user.signingkey": repo.top.path("key"),
  }))
    repo.git("config", key, value);
  await ann.refused("GIT_COMMAND_FAILED", "land");
  expect(tip(repo)).toBe(before);
  shell(repo.top, "ssh-keygen -q -t ed25519 -N '' -f key");
  await ann.run("land");
  expect(repo.git("cat-file", "commit", "main")).toContain("BEGIN SSH SIGNATURE");
});
