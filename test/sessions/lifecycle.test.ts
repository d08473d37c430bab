import { expect } from "vitest";
import { test } from "../support/world.ts";

test("a session is created, commits, is merged, closes and comes back", async ({ repo }) => {
  const ann = await repo.session("ann");
  const { commit_sha } = await ann.commit({ "src/b.ts": "new\n" });
  await repo.refused("RECOVERABLE_COMMITS", "session", "close", "ann");

  repo.git("merge", "-q", "ann");
  expect(await ann.verb("close")).toMatchObject({ worktree_removed: true, branch_removed: true });
  expect(ann.exists()).toBe(false);

  await ann.verb("restore");
  expect([ann.git("rev-parse", "HEAD"), ann.read("src/b.ts")]).toEqual([commit_sha, "new\n"]);
});
