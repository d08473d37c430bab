import fs from "node:fs";
import { describe, expect } from "vitest";
import {
  addSubmodule,
  branchesOf,
  diverge,
  follow,
  hasReftable,
  prune,
  snapshot,
  stopAt,
} from "../support/session-states.ts";
import { Session, test } from "../support/world.ts";

async function discardAndPrune(session) {
  await session.verb("discard");
  await session.world.settle();
  expect(session.exists()).toBe(false);
  prune(session.world);
}

async function roundTrip(session) {
  const before = snapshot(session);
  await discardAndPrune(session);
  await session.verb("restore");
  expect(snapshot(session)).toEqual(before);
  session.git("fsck", "--no-dangling", "--no-reflogs");
}

describe("discard", () => {
  test("previews what is at stake, then takes that and nothing of a sibling's", async ({ repo }) => {
    const [ann, bob] = await repo.sessions("ann", "bob");
    const { commit_sha } = await ann.commit({ "src/b.ts": "new\n" }, "work");
    ann.write({ "draft.txt": "draft" });
    const stakes = { previous_head: commit_sha, commits: [{ subject: "work" }], files: ["draft.txt"] };
    const claims = [{ resource: "src/b.ts" }];
    expect(await ann.verb("discard", "--preview")).toMatchObject({ ...stakes, claims, final_state: "active" });
    const sibling = snapshot(bob);
    expect(await ann.verb("discard")).toMatchObject({ ...stakes, released_claims: claims, final_state: "closed" });
    expect([snapshot(bob), branchesOf(repo)]).toEqual([sibling, ["bob", "main"]]);
    expect((await ann.verb("inspect")).lifecycle).toBe("discarded");
  });

  test("needs an explicit session, and --force from a sibling's worktree", async ({ repo }) => {
    const [ann] = await repo.sessions("ann", "bob");
    await ann.refused("MISSING_ARGUMENT", "session", "discard");
    const refusal = await ann.refused("WORKTREE_OWNED_BY_OTHER_SESSION", "session", "discard", "bob");
    expect((await follow(ann, refusal, "force-discard")).worktree_removed).toBe(true);
  });

  test("leaves alone whatever replaced the worktree", async ({ repo }) => {
    const ann = await repo.session("ann");
    fs.rmSync(ann.dir, { recursive: true });
    repo.top.git("init", "-q", ann.dir);
    expect((await ann.verb("discard")).worktree_removed).toBe(false);
    expect(ann.exists(".git/HEAD")).toBe(true);
  });
});

for (const [format, flags, skip] of [
  ["files", [], false],
  ["reftable (needs Git 2.45)", ["--ref-format=reftable"], !hasReftable],
])
  describe.skipIf(skip)(`after a pruning gc, with refs in ${format}, restore brings back`, () => {
    const story = (name, tell) =>
      test(name, async ({ makeWorld }) => {
        const repo = makeWorld(undefined, flags);
        await tell(await repo.session("ann"), repo);
      });

    story("a conflicted index, with a staged blob that no commit holds", async (ann, repo) => {
      diverge(repo, ann);
      stopAt(ann, "merge", "main");
      ann.write({ "staged.txt": "only staged" });
      ann.git("add", "staged.txt");
      ann.write({ "staged.txt": "edited since" });
      await roundTrip(ann);
      expect(ann.git("show", ":staged.txt")).toBe("only staged");
      ann.gitCommit({ "src/b.ts": "both\n" });
      expect(ann.git("rev-parse", "HEAD^2")).toBe(repo.git("rev-parse", "main"));
    });

    story("a stopped rebase and its autostash", async (ann, repo) => {
      diverge(repo, ann);
      ann.write({ "README.md": "stashed\n" });
      stopAt(ann, "rebase", "--autostash", "main");
      await roundTrip(ann);
      ann.git("rebase", "--abort");
      expect([ann.read("README.md"), ann.read("src/b.ts")]).toEqual(["stashed\n", "ours\n"]);
    });

    story("a detached HEAD, and commits that only a reflog or a worktree's own ref knew", async (ann) => {
      const reset = ann.gitCommit({ "x.txt": "reset" });
      ann.git("reset", "-q", "--hard", "HEAD~");
      const marked = ann.git("commit-tree", "-m", "marked", "HEAD^{tree}");
      ann.git("update-ref", "refs/worktree/mark", marked);
      ann.git("switch", "-q", "--detach");
      ann.gitCommit({ "x.txt": "detached" });
      await roundTrip(ann);
      expect([ann.git("show", `${reset}:x.txt`), ann.git("rev-parse", "refs/worktree/mark^0")]).toEqual([
        "reset",
        marked,
      ]);
    });
  });

test("files come back byte for byte, whatever Git makes of them", async ({ repo }) => {
  repo.git("config", "filter.strip.clean", "grep -v private");
  repo.write({ "run.sh": "run\n" }, 0o755);
  repo.gitCommit({
    ".gitattributes": "notes.txt filter=strip\ncrlf.txt text eol=crlf\n",
    "notes.txt": "public\n",
    "crlf.txt": "a\r\nb\r\n",
    "keys/id": "id",
    "empty.txt": "",
    "line\nbreak": "x",
  });
  const ann = await repo.session("ann");
  const notUtf8 = (name) => Buffer.concat([Buffer.from(ann.path(name)), Buffer.from([0xff])]);
  fs.writeFileSync(notUtf8("tracked"), "tracked");
  fs.symlinkSync("src", ann.path("link"));
  ann.gitCommit();
  fs.writeFileSync(notUtf8("untracked"), "untracked");
  ann.write({ "notes.txt": "public\nprivate\n", ".env": "secret", "intended.txt": "x" });
  ann.git("add", "notes.txt");
  ann.git("add", "-N", "intended.txt");
  ann.git("update-index", "--skip-worktree", "src/b.ts");
  ann.write({ "src/b.ts": "hidden\n" });
  fs.rmSync(ann.path("README.md"));
  fs.mkdirSync(ann.path("hollow"));
  fs.chmodSync(ann.path("keys"), 0o700);
  fs.chmodSync(ann.path("src/a.ts"), 0o400);
  await roundTrip(ann);
  await roundTrip(ann);
});

test("a submodule's only copy of work comes back, also at another place", async ({ repo }) => {
  addSubmodule(repo);
  const ann = await repo.session("ann");
  ann.git("submodule", "-q", "update", "--init");
  const commit = ann.at("vendor/lib").gitCommit({ "lib.txt": "only here\n" });
  const before = snapshot(ann);
  await discardAndPrune(ann);
  const moved = new Session(repo, await ann.verb("restore", "--worktree", "../repo.worktrees/deeper/ann"));
  expect(snapshot(moved)).toEqual(before);
  expect(moved.at("vendor/lib").git("rev-parse", "HEAD")).toBe(commit);
});

test("the commits of a branch that was deleted under its worktree come back", async ({ repo }) => {
  const ann = await repo.session("ann");
  const tip = ann.gitCommit({ "ann.txt": "a" });
  repo.git("update-ref", "-d", "refs/heads/ann");
  await discardAndPrune(ann);
  await ann.verb("restore");
  expect([ann.git("rev-parse", "HEAD"), ann.git("status", "--short")]).toEqual([tip, ""]);
});

test("a worktree that was on another branch comes back at its commit, though that branch is gone", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.git("switch", "-qc", "side");
  const head = ann.gitCommit({ "side.txt": "s" });
  await ann.verb("discard");
  repo.git("branch", "-D", "side");
  await ann.verb("restore");
  expect([ann.git("rev-parse", "HEAD"), ann.git("status", "--short")]).toEqual([head, ""]);
});

test("a corrupt index does not stop a discard or a restore", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "draft.txt": "draft" });
  fs.writeFileSync(ann.git("rev-parse", "--git-path", "index"), "garbage");
  await repo.refused("GIT_STATE_AMBIGUOUS", "session", "close", "ann");
  await ann.verb("discard");
  await ann.verb("restore");
  expect([ann.read("draft.txt"), ann.read("src/b.ts")]).toEqual(["draft", "b\n"]);
});

test("a lock of the user's own is still there afterwards", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.git("worktree", "lock", "--reason", "on a stick", ann.dir);
  await roundTrip(ann);
  expect(repo.git("worktree", "list", "--porcelain")).toContain("locked on a stick");
});

test("free claims are retaken, and the others are listed", async ({ repo }) => {
  const ann = await repo.session("ann", "--claim", "src/a.ts", "--claim", "src/b.ts");
  await ann.verb("discard");
  const bob = await repo.session("bob", "--claim", "src/b.ts");
  expect(await ann.verb("restore")).toMatchObject({
    state: "active",
    terminal_operation: null,
    claims_retaken: 1,
    claims_not_retaken: [{ resource: "src/b.ts", owner_session_id: bob.id }],
  });
});

test("under another name, a stopped rebase leaves the branch's new owner alone", async ({ repo }) => {
  const first = await repo.session("ann");
  const tip = diverge(repo, first);
  stopAt(first, "rebase", "main");
  await first.verb("discard");
  const second = await repo.session("ann");
  const newer = second.gitCommit({ "second.txt": "2" });

  const refusal = await repo.refused("BRANCH_ALREADY_EXISTS", "session", "restore", first.id);
  const back = new Session(repo, await follow(repo, refusal, "choose-other-branch"));
  back.git("rebase", "--abort");
  expect([repo.git("rev-parse", "ann"), repo.git("rev-parse", back.branch)]).toEqual([newer, tip]);
  await back.run("guard");
});

test("a taken place is refused with a free one", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "draft.txt": "draft" });
  await ann.verb("discard");
  ann.write({ "mine.txt": "mine" });
  const refusal = await repo.refused("WORKTREE_ALREADY_EXISTS", "session", "restore", "ann");
  const back = new Session(repo, await follow(repo, refusal, "choose-other-place"));
  expect([back.git("status", "--short"), fs.readdirSync(ann.dir)]).toEqual(["?? draft.txt", ["mine.txt"]]);
  await back.run("guard");
});

test("an unmounted trash is waited for, and an emptied one gives back what Git holds", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "staged.txt": "staged" });
  ann.git("add", ".");
  await discardAndPrune(ann);
  fs.rmSync(ann.record.worktree_root, { recursive: true });
  await repo.refused("MISSING_WORKTREE", "session", "restore", "ann");
  fs.mkdirSync(ann.record.worktree_root);
  expect((await ann.verb("restore")).warnings).toHaveLength(1);
  expect(ann.git("status", "--short")).toBe("A  staged.txt");
});
