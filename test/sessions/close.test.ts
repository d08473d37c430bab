import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect } from "vitest";
import { addSubmodule, branchesOf, diverge, follow, occupy, stopAt } from "../support/session-states.ts";
import { CLI, test } from "../support/world.ts";

/** Close is refused, inspect says the same, and nothing is removed. */
async function blocked(session, code) {
  const refusal = await session.world.refused(code, "session", "close", session.id);
  const { lifecycle, close_readiness, blockers, next_actions } = await session.verb("inspect");
  expect(refusal.details).toMatchObject({ lifecycle, close_readiness, blockers, next_actions });
  expect(session.exists()).toBe(true);
  return refusal;
}

test("close removes the worktree and branch, frees the claims, and repeats harmlessly", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src");
  ann.write({ ".env": "secret", "node_modules/x/index.js": "x" });
  const inspection = await ann.verb("inspect");
  expect(inspection).toMatchObject({ physical_state: "healthy", lifecycle: "close-ready", close_readiness: "ready" });
  expect(await ann.run("session", "close")).toMatchObject({
    session: { state: "closed", terminal_operation: "close" },
    integration_proof: { by: "ancestor" },
    kept: [".env"],
    idempotent: false,
  });
  expect([ann.exists(), branchesOf(repo)]).toEqual([false, ["bob", "main"]]);
  await bob.claim("src");
  for (const verb of ["close", "discard"]) expect((await ann.verb(verb)).idempotent).toBe(true);
  expect((await ann.verb("inspect")).lifecycle).toBe("closed");
});

describe("DIRTY_WORKTREE", () => {
  const hide = (flag) => (ann) => {
    ann.git("update-index", flag, "src/b.ts");
    ann.write({ "src/b.ts": "x\n" });
  };
  const edits = {
    edited: (ann) => ann.write({ "src/b.ts": "x\n" }),
    deleted: (ann) => fs.rmSync(ann.path("src/b.ts")),
    "made executable": (ann) => fs.chmodSync(ann.path("src/b.ts"), 0o755),
    "untracked, though status is told not to show it": (ann) => {
      ann.git("config", "status.showUntrackedFiles", "no");
      ann.write({ "new.txt": "x" });
    },
    "behind skip-worktree": hide("--skip-worktree"),
    "behind assume-unchanged": hide("--assume-unchanged"),
  };
  for (const [name, edit] of Object.entries(edits))
    test(`a file ${name}`, async ({ repo }) => {
      const ann = await repo.session("ann");
      edit(ann);
      const refusal = await blocked(ann, "DIRTY_WORKTREE");
      expect(refusal.details).toMatchObject({ lifecycle: "blocked-recoverable", close_readiness: "blocked", total: 1 });
      await follow(repo, refusal, "checkpoint");
    });

  test("a flag alone is no edit", async ({ repo }) => {
    const ann = await repo.session("ann");
    ann.git("update-index", "--skip-worktree", "src/b.ts");
    ann.git("update-index", "--assume-unchanged", "src/a.ts");
    expect((await ann.verb("close")).worktree_removed).toBe(true);
  });
});

test("unmerged commits need evidence, and each way on runs", async ({ repo }) => {
  const ann = await repo.session("ann");
  const head = ann.gitCommit({ "ann.txt": "a" });
  const refusal = await blocked(ann, "RECOVERABLE_COMMITS");
  expect(refusal.details).toMatchObject({
    head,
    close_readiness: "external_evidence_required",
    compared_commits: [repo.git("rev-parse", "main")],
    safe_actions: ["land", "keep-session", "name-integrated-revision", "discard-session"],
  });
  expect(refusal.details.next_actions.at(-1).destructive).toBe(true);
  await follow(repo, refusal, "keep-session");
  expect((await follow(repo, refusal, "discard-session")).previous_head).toBe(head);
});

test("a merge on the remote is found by the fetch that is offered, whatever the remote's name", async ({ repo }) => {
  const origin = repo.addOrigin();
  repo.git("remote", "rename", "origin", "forge");
  const ann = await repo.session("ann");
  ann.gitCommit({ "ann.txt": "a" });
  ann.git("push", "-q", "forge", "ann");
  origin.git("update-ref", "refs/heads/main", origin.git("commit-tree", "-p", "main", "-m", "squash", "ann^{tree}"));
  await repo.refused("MISSING_ARGUMENT", "session", "close", "ann", "--fetch-remote", "forge");
  const closed = await follow(repo, await blocked(ann, "RECOVERABLE_COMMITS"), "fetch-target");
  expect(closed.integration_proof).toEqual({ by: "empty-merge", commit: origin.git("rev-parse", "main") });
});

test("a stash blocks only the branch that it was made on", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("fix/ann", "ann");
  ann.write({ "src/b.ts": "x\n" });
  ann.git("stash", "-m", "later");
  await blocked(ann, "RECOVERABLE_STASHES");
  await bob.verb("close");
});

describe("NESTED_REPOSITORY", () => {
  test("an ignored repository with commits of its own", async ({ repo }) => {
    repo.gitCommit({ ".gitignore": "scratch/\n" });
    const ann = await repo.session("ann");
    ann.git("init", "-q", "scratch/deep/tool");
    ann.at("scratch/deep/tool").gitCommit({ "x.txt": "x" });
    expect((await blocked(ann, "NESTED_REPOSITORY")).details.paths).toEqual(["scratch/deep/tool"]);
  });

  test("another worktree of the repository", async ({ repo }) => {
    repo.gitCommit({ ".gitignore": "trees/\n" });
    repo.addOrigin();
    const ann = await repo.session("ann");
    ann.git("worktree", "add", "-q", "trees/inner");
    await blocked(ann, "NESTED_REPOSITORY");
  });

  test("a submodule with edits, or with commits on a side branch", async ({ repo }) => {
    addSubmodule(repo);
    const ann = await repo.session("ann");
    ann.git("submodule", "-q", "update", "--init");
    const library = ann.at("vendor/lib");
    library.write({ "lib.txt": "edited\n" });
    await blocked(ann, "NESTED_REPOSITORY");
    library.git("switch", "-qc", "side");
    library.gitCommit();
    library.git("checkout", "-q", "HEAD~");
    await blocked(ann, "NESTED_REPOSITORY");
    ann.git("submodule", "-q", "deinit", "--all");
    expect((await blocked(ann, "NESTED_REPOSITORY")).details.paths).toEqual(["vendor/lib"]);
  });

  test("a removed submodule that holds nothing of its own is no blocker", async ({ repo }) => {
    addSubmodule(repo);
    const ann = await repo.session("ann");
    ann.git("submodule", "-q", "update", "--init");
    ann.git("rm", "-q", "vendor/lib");
    repo.git("merge", "-q", ann.gitCommit());
    expect((await ann.verb("close")).worktree_removed).toBe(true);
  });
});

describe("WORKTREE_IN_USE", () => {
  test("names the process", async ({ repo }) => {
    const ann = await repo.session("ann");
    const { pid, stop } = occupy(ann.at("src"));
    const { details } = await blocked(ann, "WORKTREE_IN_USE");
    expect(details).toMatchObject({ lifecycle: "active", processes: [{ pid, command: "sleep 600" }] });
    await stop();
    await ann.verb("close");
  });

  test("does not count the caller's shell and pipeline", async ({ repo }) => {
    const ann = await repo.session("ann");
    const pipeline = ["-c", '"$0" "$1" session close --json | cat | cat', process.execPath, CLI];
    expect(JSON.parse(execFileSync("sh", pipeline, { cwd: ann.dir, env: repo.env })).ok).toBe(true);
  });
});

test("a locked worktree stays", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.git("worktree", "lock", ann.dir);
  await blocked(ann, "WORKTREE_LOCKED");
});

test("a stopped operation is a named state", async ({ repo }) => {
  const ann = await repo.session("ann");
  diverge(repo, ann);
  for (const operation of ["rebase", "merge", "cherry-pick"]) {
    stopAt(ann, operation, "main");
    expect((await blocked(ann, "OPERATION_IN_PROGRESS")).details.operation).toBe(operation);
    ann.git(operation, "--abort");
  }
  ann.git("bisect", "start");
  expect((await blocked(ann, "OPERATION_IN_PROGRESS")).details.physical_state).toBe("operation-in-progress");
});

test("an ambiguous state has a way out, and none that is destructive", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.git("switch", "-q", "--detach");
  const refusal = await blocked(ann, "DETACHED_HEAD");
  expect(refusal.details).toMatchObject({ lifecycle: "stale-inconsistent", close_readiness: "ambiguous" });
  expect(refusal.details.next_actions.filter(({ destructive }) => destructive)).toEqual([]);
  expect((await follow(repo, refusal, "preview-discard")).preview).toBe(true);
});

test("a branch that another session targets is kept", async ({ repo }) => {
  const ann = await repo.session("ann");
  await repo.session("bob", "--target", "ann");
  expect(await ann.verb("close")).toMatchObject({ branch_removed: false, warnings: [expect.stringContaining("bob")] });
  expect((await ann.verb("restore")).state).toBe("active");
});

test("if keeping fails, nothing is deleted", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.top.write({ "repo.worktrees/.hedgerow-trash": "in the way" });
  await repo.refused("FILESYSTEM_ERROR", "session", "close", "ann");
  repo.hook("reference-transaction", "exit 1");
  await repo.refused("GIT_COMMAND_FAILED", "session", "discard", "ann");
  expect((await ann.verb("inspect")).lifecycle).toBe("close-ready");
});

test("a shell that followed its worktree into the trash can close again, and restore", async ({ repo }) => {
  const ann = await repo.session("ann");
  const script =
    'for verb in "session close" "session close" guard "session restore ann" guard; do "$0" "$1" $verb --json; done';
  const output = execFileSync("sh", ["-c", script, process.execPath, CLI], { cwd: ann.path("src"), env: repo.env });
  expect(JSON.parse(`[${String(output).replace(/}\n{/g, "},{")}]`)).toMatchObject([
    { idempotent: false },
    { idempotent: true },
    { code: "SESSION_NOT_ACTIVE" },
    { state: "active" },
    { ok: true, session_id: ann.id },
  ]);
});
