import fs from "node:fs";
import { describe, expect } from "vitest";
import { addSubmodule, branchesOf, follow, occupy, snapshot } from "../support/session-states.ts";
import { test, until } from "../support/world.ts";

const kindsIn = ({ checks }) => checks.flatMap(({ findings }) => findings.map(({ kind }) => kind));
const adminDirOf = (folder) => folder.at(folder.git("rev-parse", "--absolute-git-dir"));

/** Doctor finds the fault and leaves it, until the repair that it offers is run. */
async function heal(repo, kind) {
  await repo.refused("DOCTOR_FAILED", "doctor");
  const refusal = await repo.refused("DOCTOR_FAILED", "doctor");
  expect(kindsIn(refusal.details)).toContain(kind);
  await follow(repo, refusal, "repair");
  expect(kindsIn(await repo.run("doctor"))).toEqual([]);
}

test("a repository without sessions is healthy, and gets no store", async ({ repo }) => {
  expect(kindsIn(await repo.run("doctor", "--fix"))).toEqual([]);
  expect(repo.exists(".git/hedgerow")).toBe(false);
});

test("a bad configuration and a damaged store are findings", async ({ repo }) => {
  await repo.session("ann");
  repo.write({ "hedgerow.json": '{"targte": "main"}' });
  expect(kindsIn((await repo.refused("DOCTOR_FAILED", "doctor")).details)).toEqual(["INVALID_CONFIG"]);
  repo.write({ ".git/hedgerow/registry.db": "garbage".repeat(1000) });
  expect(kindsIn((await repo.refused("DOCTOR_FAILED", "doctor", "--fix")).details)).toEqual(["REGISTRY_CORRUPT"]);
});

describe("a moved repository works again, trash and submodules included", () => {
  const moves = {
    alone: [["repo", "moved"]],
    "with its worktrees": [
      ["repo", "home/repo"],
      ["repo.worktrees", "home/repo.worktrees"],
    ],
    "renamed, as is its root": [
      ["repo", "moved"],
      ["repo.worktrees", "moved.worktrees"],
    ],
  };
  for (const [how, renames] of Object.entries(moves))
    test(how, async ({ repo }) => {
      addSubmodule(repo);
      const [ann, bob] = await repo.sessions("ann", "bob");
      ann.git("submodule", "-q", "update", "--init");
      for (const session of [ann, bob]) session.write({ "draft.txt": "draft" });
      const before = [snapshot(ann), snapshot(bob)];
      await bob.verb("discard");
      for (const [from, to] of renames) fs.renameSync(repo.top.path(from), repo.top.path(to));

      const moved = repo.top.at(renames[0][1]);
      await moved.refused("REPOSITORY_MISMATCH", "guard", "--session", "ann");
      await moved.refused("REPOSITORY_MISMATCH", "session", "restore", "bob");
      await heal(moved, "repository-moved");
      const records = [await moved.run("session", "show", "ann"), await moved.run("session", "restore", "bob")];
      expect(records.map(({ worktree }) => snapshot(repo.at(worktree)))).toEqual(before);
    });
});

test("nothing done in a copy of a repository touches the original's sessions or trash", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  const tip = ann.gitCommit({ "ann.txt": "a" });
  bob.write({ "draft.txt": "draft" });
  await bob.verb("discard");
  const copy = repo.top.at("copy");
  fs.cpSync(repo.dir, copy.dir, { recursive: true });

  await copy.run("gc", "--apply", "--merged");
  await follow(copy, await copy.refused("DOCTOR_FAILED", "doctor", "--fix"), "discard-session");
  const refusal = await copy.refused("REPOSITORY_MISMATCH", "session", "restore", "ann");
  expect((await follow(copy, refusal, "create-session")).base_revision).toBe(tip);
  await copy.run("trash", "purge", "--older-than", "0");

  await ann.run("guard");
  await bob.verb("restore");
  expect(bob.read("draft.txt")).toBe("draft");
});

describe("a session keeps its files through the repair of", () => {
  const faults = {
    "a renamed worktree": ["worktree-missing", (ann) => fs.renameSync(ann.dir, `${ann.dir}-renamed`)],
    "a worktree that Git moved": ["worktree-moved", (ann) => ann.world.git("worktree", "move", ann.dir, "../moved")],
    "a lost .git file": ["worktree-unregistered", (ann) => fs.rmSync(ann.path(".git"))],
    "a pruned admin folder": ["worktree-unregistered", (ann) => fs.rmSync(adminDirOf(ann).dir, { recursive: true })],
    "a torn admin folder": ["worktree-unregistered", (ann) => adminDirOf(ann).write({ commondir: "" })],
    "a deleted branch": ["branch-missing", (ann) => ann.world.git("update-ref", "-d", "refs/heads/ann")],
    "a renamed branch": ["branch-missing", (ann) => ann.git("branch", "-m", "renamed")],
    "a dead process's index.lock": ["abandoned-lock", (ann) => adminDirOf(ann).write({ "index.lock": "" })],
  };
  for (const [name, [kind, damage]] of Object.entries(faults))
    test(name, async ({ repo }) => {
      const ann = await repo.session("ann");
      const tip = ann.gitCommit({ "ann.txt": "a" });
      ann.write({ "src/b.ts": "edited\n" });
      damage(ann);
      await heal(repo, kind);
      const healed = repo.at((await ann.verb("show")).worktree);
      await healed.run("guard");
      expect([healed.git("rev-parse", "HEAD"), healed.git("status", "--short")]).toEqual([tip, " M src/b.ts"]);
    });
});

test("an adopted worktree is registered again after a prune", async ({ repo }) => {
  repo.git("worktree", "add", "-q", "../old");
  const old = await repo.session("old", "--adopt");
  fs.rmSync(adminDirOf(old).dir, { recursive: true });
  await heal(repo, "worktree-unregistered");
  await old.run("guard");
});

test("a branch that the worktree was only switched to never becomes the session's", async ({ repo }) => {
  repo.git("branch", "develop");
  const ann = await repo.session("ann");
  const tip = ann.gitCommit({ "ann.txt": "a" });
  ann.git("switch", "-q", "develop");
  ann.git("branch", "-D", "ann");
  await heal(repo, "branch-missing");
  expect((await ann.verb("discard")).previous_head).toBe(tip);
  expect(branchesOf(repo)).toContain("develop");
});

test("a running Git's lock is left alone", async ({ repo }) => {
  const ann = await repo.session("ann");
  const admin = adminDirOf(ann);
  ann.write({ "src/b.ts": "edited\n" });
  occupy(ann, "git", ["update-index", "--stdin"]);
  await until(() => admin.exists("index.lock"));
  await repo.run("doctor", "--fix");
  expect(admin.exists("index.lock")).toBe(true);
});

test("a half-made admin folder is set aside, but not one whose worktree is in use", async ({ repo }) => {
  repo.write({ ".git/worktrees/half/gitdir": `${repo.top.path("half/.git")}\n`, ".git/worktrees/half/commondir": "" });
  await heal(repo, "torn-admin-folder");
  repo.git("worktree", "add", "-q", "../mine");
  fs.rmSync(repo.path(".git/worktrees/mine/gitdir"));
  await repo.refused("DOCTOR_FAILED", "doctor", "--fix");
  repo.top.at("mine").git("worktree", "repair");
  await repo.run("doctor");
});

test("a worktree in the root that no session owns is a warning, with the way to adopt it", async ({ repo }) => {
  repo.git("worktree", "add", "-q", "../repo.worktrees/stray");
  const { checks } = await repo.run("doctor");
  const [finding] = checks.find(({ status }) => status === "warn").findings;
  expect((await repo.run(...finding.next_action.argv)).branch).toBe("stray");
});

test("the repair can be run from inside the worktree that Git has forgotten", async ({ repo }) => {
  const ann = await repo.session("ann");
  for (const lost of ["commondir", ""]) {
    fs.rmSync(adminDirOf(ann).path(lost), { recursive: true });
    await follow(ann, await ann.refused("OWNERSHIP_MISMATCH", "guard"), "repair");
    await ann.run("guard");
  }
});

test("the worktree of a moved repository says where to repair it", async ({ repo }) => {
  const ann = await repo.session("ann");
  fs.renameSync(repo.dir, repo.top.path("moved"));
  expect((await ann.refused("NOT_GIT_REPOSITORY", "guard")).details.safe_actions).toEqual(["repair"]);
});
