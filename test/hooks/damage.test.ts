import fs from "node:fs";
import { expect } from "vitest";
import { denial, edit, event, held, send, shellCall, told, writeEvent } from "../support/hook-events.ts";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { killUntilThrough } from "../support/kill-steps.ts";
import { follow } from "../support/next-actions.ts";
import { test } from "../support/world.ts";

async function expectDenied(repo, input, cause, client = "claude") {
  const { status, stdout, stderr } = await repo.start(["hook", client], { input });
  expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(cause) });
}

test("a malformed event is denied, with its cause", async ({ repo }) => {
  const call = (tool_name, tool_input, name = "PreToolUse") => event(repo, name, { tool_name, tool_input });
  const causes = [
    ["null", "the event"],
    ["[]", "hook_event_name is missing"],
    [event({ dir: "relative" }, "Stop"), "cwd must be an absolute path"],
    [event(repo, "PreToolUse"), "tool_name is missing"],
    [call("", {}), "tool_name must not be empty"],
    [call("Write", "text"), "tool_input"],
    [call("Write", {}), "file_path is missing"],
    [call("Edit", { file_path: 7 }), "file_path"],
    [call("Edit", { file_path: "a\0b" }), "file_path must be a path"],
    [call("NotebookEdit", { file_path: "a" }), "notebook_path is missing"],
    [call("Bash", { command: ["ls"] }), "command"],
    [call("apply_patch", { command: "words" }), "names no file"],
    [call("apply_patch", { command: "*** Add File: a\n*** Delete File: " }), "a path in the patch"],
    [call("Write", { file_path: "a" }, "PreToolUse2"), "not one that Hedgerow knows"],
    [call("Write", { file_path: "a".repeat(5000) }), "limit on path characters"],
    [event(repo, "WorktreeCreate"), "name is missing"],
  ];
  for (const [json, cause] of causes) expect((await denial(send(repo, json))).message).toContain(cause);
  await expectDenied(repo, "", /nothing came/);
  await expectDenied(repo, Buffer.from([0xff, 0xfe, 0x7b]), /not JSON.*hedgerow doctor/s);
  await expectDenied(repo, writeEvent(repo, "a"), /claude or codex/, "other");
});

test("a damaged configuration or store denies edits, and lets the agent run what mends it", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.write({ "hedgerow.json": "{" });
  await expectDenied(repo, writeEvent(ann, "src/a.ts"), /hedgerow\.json.*hedgerow \w+/s);
  await edit(repo, "hedgerow.json");

  for (const content of ["", "junk".repeat(2000)]) {
    repo.write({ ".git/hedgerow/registry.db": content });
    await expectDenied(repo, writeEvent(ann, "src/a.ts"), /registry\.db/);
    expect((await denial(edit(repo, "README.md"))).code).toBe("REGISTRY_CORRUPT");
  }
  await shellCall(ann, "PreToolUse", "hedgerow doctor");
  for (const answer of [() => shellCall(ann, "PostToolUse"), () => send(ann, event(ann, "SessionStart"))])
    expect(await told(answer())).toMatch(/registry\.db.*hedgerow doctor/s);
  await send(ann, event(ann, "Stop"));
});

test("a worktree whose repository has moved is not taken for a place without Hedgerow", async ({ repo }) => {
  const ann = await repo.session("ann");
  fs.renameSync(repo.dir, repo.top.path("moved"));
  await follow(repo.top.at("moved"), await denial(edit(ann, "src/a.ts")), "repair");
  await edit(ann, "src/a.ts");
});

test("nothing is written where a session has ended: at its old path, or in the trash", async ({ repo }) => {
  const ann = await repo.session("ann");
  const bob = await repo.session("bob", "--worktree-root", repo.top.path("elsewhere"));
  for (const session of [ann, bob]) await session.verb("close");
  const trashed = repo.top.at("repo.worktrees/.hedgerow-trash", ann.id, "worktree");
  for (const [shell, file] of [
    [ann, "src/a.ts"],
    [repo, ann.path("new.ts")],
    [trashed, "new.ts"],
  ])
    await follow(shell, await denial(edit(shell, file)), "list-trash");
  expect((await denial(edit(bob, "src/a.ts"))).code).toBe("SESSION_NOT_ACTIVE");
  await edit(repo, repo.top.path("elsewhere/another-project/file"));
});

test("an edit after a killed create goes into a whole session, or is denied", async ({ repo }) => {
  await repo.session("first");
  const env = KILL_POINTS["after each git call"](repo);
  await killUntilThrough(2, async (step) => {
    const killed = await killAt(repo, step, ["session", "create", `s${step}`], env);
    const worktree = repo.top.at(`repo.worktrees/s${step}`);
    const { ok, message } = await edit(worktree, `${step}.ts`).catch((refusal) => refusal);
    if (ok) await worktree.run("guard");
    else expect([message, worktree.exists()]).toEqual([expect.stringContaining("no longer a worktree"), false]);
    return killed;
  });
});

for (const argv of [
  ["session", "sync"],
  ["commit", "--all", "-m", "work"],
]) {
  test(`a killed \`${argv.join(" ")}\` is settled before the next edit`, async ({ repo }) => {
    const env = KILL_POINTS["before each git call"](repo);
    await killUntilThrough(3, async (step) => {
      const session = await repo.session(`s${step}`);
      repo.gitCommit({ "src/b.ts": `${step}\n` });
      session.write({ [`${step}.ts`]: "work\n" });
      const killed = await killAt(repo, step, ["-C", session.dir, ...argv], env);
      await edit(session, `${step}.ts`);
      session.write({ [`${step}.ts`]: "more work\n" });
      await repo.run("doctor");
      await shellCall(session, "PostToolUse");
      expect([session.read(`${step}.ts`), Object.keys(await held(session))]).toEqual(["more work\n", [`${step}.ts`]]);
      return killed;
    });
  });
}
