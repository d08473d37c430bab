import { describe, expect } from "vitest";
import { sessionWith, tip } from "../support/landing.ts";
import { test } from "../support/world.ts";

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

  test("a generated file stays open while its sources conflict, and the way on names its command", async ({ repo }) => {
    repo.write({ "deps.lock": "start\n", "a.dep": "start\n" });
    repo.configure({ shared });
    const ann = await sessionWith(repo, "ann", { "deps.lock": "ann\n", "a.dep": "ann\n" });
    repo.gitCommit({ "deps.lock": "owner\n", "a.dep": "owner\n" });
    const { message } = await ann.refused("SYNC_CONFLICT", "session", "sync", "--resolve");
    expect(message).toContain(shared["deps.lock"].regenerate);
    expect([ann.git("status", "--porcelain"), ann.read("deps.lock")]).toEqual(["UU a.dep\nUU deps.lock", "owner\n"]);
  });
});
