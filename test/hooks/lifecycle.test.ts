import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { denial, edit, event, send, told } from "../support/hook-events.ts";
import { CLI, test } from "../support/world.ts";

/** A client that runs the hook as a user's own wrapper might, and lives until its input ends. Returns how to end it. */
async function startAgent(session, json) {
  const script = `require("node:child_process").execSync('"$NODE" "$CLI" hook claude --event "$EVENT" 2>&1; true');
    console.log(); process.stdin.resume()`;
  const env = { ...session.world.env, NODE: process.execPath, CLI, EVENT: json };
  const agent = spawn(process.execPath, ["-e", script], { env, cwd: session.world.top.dir });
  onTestFinished(() => agent.stdin.end());
  await once(agent.stdout, "data");
  return () => agent.kill("SIGKILL") && once(agent, "exit");
}

test("the briefing names the session, its claims and its neighbours, and stays short", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src/a.ts");
  await bob.run("session", "claim", ...Array.from({ length: 300 }, (_, index) => `f${index}.ts`));
  const text = await told(send(ann, event(ann.at("src"), "SessionStart")));
  for (const fact of [ann.id, ann.dir, 'You hold "src/a.ts"', "bob holds", "295 more"]) expect(text).toContain(fact);
  expect(text.length).toBeLessThan(1500);
  expect(await told(send(repo, event(repo, "SessionStart")))).toContain("hedgerow session create");
  expect(await told(send(repo, event(repo.top, "SessionStart")))).toBe(null);
});

test("a session is orphaned once its agent is gone, until another starts in it or moves into it", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await edit(ann, "src/a.ts");
  const state = async () => (await repo.run("status")).sessions.find(({ branch }) => branch === "ann").agent;
  expect(await state()).toBe(null);
  const started = event(ann, "SessionStart");
  const movedIn = event(ann, "PostToolUse", { session_id: "other", tool_name: "Bash", tool_input: { command: "cd" } });
  for (const json of [started, started, movedIn]) {
    const end = await startAgent(ann, json);
    expect(await state()).toBe("running");
    expect((await denial(edit(bob, "src/a.ts"))).message).not.toContain("orphaned");
    await end();
    expect(await state()).toBe("orphaned");
    expect((await denial(edit(bob, "src/a.ts"))).message).toContain("orphaned");
  }
});

test("Claude's worktree events create, reuse and close a session, and never discard work", async ({ repo }) => {
  const create = (name) => send(repo, event(repo, "WorktreeCreate", { name }));
  const { status, stdout } = await repo.start(["hook", "claude"], {
    input: event(repo, "WorktreeCreate", { name: "ann" }),
  });
  const worktree = repo.top.at("repo.worktrees/ann");
  expect([status, stdout, (await create("ann")).output]).toEqual([0, `${worktree.dir}\n`, worktree.dir]);
  expect((await denial(create("main"))).details.cause).toBe("PROTECTED_BRANCH");

  const remove = () => send(repo, event(worktree, "WorktreeRemove", { worktree_path: worktree.dir }));
  worktree.write({ "src/b.ts": "work\n" });
  expect((await denial(remove())).code).toBe("WORKTREE_HOOK_FAILED");
  worktree.git("restore", ".");
  await remove();
  await remove();
  expect([worktree.exists(), (await repo.run("status")).sessions]).toEqual([false, []]);
});
