import fs from "node:fs";
import { describe, expect } from "vitest";
import { diverge, follow, stopAt } from "../support/session-states.ts";
import { test } from "../support/world.ts";

describe("choosing a session", () => {
  test("by worktree, id or branch", async ({ repo }) => {
    const [ann, bob] = await repo.sessions("ann", "bob");
    const shown = async (folder, ...argv) => (await folder.run("session", "show", ...argv)).session_id;
    expect((await ann.at("src").run("session", "id")).session_id).toBe(ann.id);
    expect(await shown(ann, "bob")).toBe(bob.id);
    expect(await shown(repo, "--session", bob.id.toUpperCase())).toBe(bob.id);
    expect((await repo.run("-C", bob.dir, "session", "id")).session_id).toBe(bob.id);
    await repo.refused("NO_CURRENT_SESSION", "session", "show");
    await repo.refused("INVALID_ARGUMENT", "session", "show", "ann", "--session", "ann");
    await repo.refused("SESSION_NOT_FOUND", "session", "show", "01900000-0000-7000-8000-000000000000");
  });

  test("a label is never an identity", async ({ repo }) => {
    const ann = await repo.session("ann", "--label", "tidy");
    const named = (selector) => repo.refused("INVALID_SESSION_ID", "session", "discard", selector);
    const unique = await named("tidy");
    expect(unique.details).toMatchObject({ session_label_match: "unique", session_id_hint: ann.id });
    expect((await follow(repo, unique, "show-session")).branch).toBe("ann");
    await repo.session("bob", "--label", "tidy");
    expect((await named("tidy")).details.session_label_match).toBe("ambiguous");
    expect(await named("anne")).toMatchObject({
      message: /Did you mean ann/,
      details: { session_label_match: "none" },
    });
  });

  test("a branch names its open session, and a restore points out the earlier one", async ({ repo }) => {
    const first = await repo.session("ann");
    await first.verb("discard");
    const second = await repo.session("ann");
    expect(await repo.run("session", "restore", "ann")).toMatchObject({
      session_id: second.id,
      idempotent: true,
      warnings: [expect.stringContaining(first.id)],
    });
  });
});

describe("guard", () => {
  test("passes only in the session's own worktree", async ({ repo }) => {
    const [ann, bob] = await repo.sessions("ann", "bob");
    repo.git("worktree", "add", "-q", "../unowned");
    await repo.refused("PROTECTED_WORKTREE", "guard");
    await repo.refused("PROTECTED_WORKTREE", "guard", "--session", "ann");
    await repo.top.at("unowned").refused("NO_CURRENT_SESSION", "guard");
    await repo.top.at("unowned").refused("WORKTREE_MISMATCH", "guard", "--session", "ann");
    const refusal = await bob.refused("WORKTREE_OWNED_BY_OTHER_SESSION", "guard", "--session", "ann");
    expect((await follow(bob, refusal, "use-session-worktree")).session_id).toBe(ann.id);
    await ann.verb("close");
    await follow(repo, await repo.refused("SESSION_NOT_ACTIVE", "guard", "--session", "ann"), "restore-session");
    await ann.run("guard");
  });

  test("passes only on the session's branch", async ({ repo }) => {
    const ann = await repo.session("ann");
    diverge(repo, ann);
    for (const [code, ...place] of [
      ["DETACHED_HEAD", "--detach"],
      ["BRANCH_MISMATCH", "-c", "other"],
      ["PROTECTED_BRANCH", "--ignore-other-worktrees", "main"],
    ]) {
      ann.git("switch", "-q", ...place);
      await ann.refused(code, "guard");
    }
    ann.git("switch", "-q", "ann");
    stopAt(ann, "rebase", "main");
    await ann.refused("OPERATION_IN_PROGRESS", "guard");
  });

  test("sees a worktree that is gone or replaced, and a copy of one", async ({ repo }) => {
    const ann = await repo.session("ann");
    fs.cpSync(ann.dir, repo.top.path("copy"), { recursive: true });
    await repo.top.at("copy").refused("WORKTREE_MISMATCH", "guard");
    fs.rmSync(ann.dir, { recursive: true });
    await repo.refused("MISSING_WORKTREE", "guard", "--session", "ann");
    repo.top.git("init", "-q", ann.dir);
    await repo.refused("OWNERSHIP_MISMATCH", "guard", "--session", "ann");
  });
});
