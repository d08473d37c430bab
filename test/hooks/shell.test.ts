import { expect } from "vitest";
import { denial, held, shellCall, told } from "../support/hook-events.ts";
import { follow } from "../support/next-actions.ts";
import { test } from "../support/world.ts";

const after = (session) => told(shellCall(session, "PostToolUse"));

test("after a shell call the free paths are claimed, and the held and the stale are named", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src/a.ts");
  bob.git("mv", "src/b.ts", "src/c.ts");
  bob.gitCommit();
  bob.write({ "new.ts": "", ".env": "" });
  expect(await after(bob)).toBe(null);
  expect(Object.keys(await held(bob)).sort()).toEqual(["new.ts", "src/b.ts", "src/c.ts"]);

  repo.gitCommit({ "README.md": "newer\n" });
  bob.write({ "src/a.ts": "", "README.md": "" });
  expect(await after(bob)).toMatch(/src\/a\.ts is held by ann.*main has changed README\.md/s);
});

test("what a merge brings in, or another branch holds, is not claimed", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await bob.commit({ "bob.ts": "" });
  ann.git("switch", "-q", "--detach", "bob");
  expect(await after(ann)).toBe(null);
  ann.git("switch", "-q", "ann");
  await ann.commit({ "src/b.ts": "mine\n" });
  repo.gitCommit({ "src/b.ts": "theirs\n", "README.md": "newer\n" });
  expect(() => ann.git("merge", "main")).toThrow();
  expect([await after(ann), Object.keys(await held(ann))]).toEqual([null, ["src/b.ts"]]);
});

test("a stash is denied in a session only", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "src/b.ts": "work\n" });
  await shellCall(repo, "PreToolUse", "git stash");
  await shellCall(ann, "PreToolUse", "git stash list");
  await follow(ann, await denial(shellCall(ann.at("src"), "PreToolUse", "git stash")), "commit-all");
});
