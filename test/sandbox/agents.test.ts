import fs from "node:fs";
import { describe, expect } from "vitest";
import { event, held, writeEvent } from "../support/hook-events.ts";
import { hasProgram, test } from "../support/world.ts";

function hookInside(session, json) {
  return session.start(["session", "run", "--json", "--", "hedgerow", "hook", "claude", "--event", json]);
}

describe.skipIf(!hasProgram("bwrap"))("agents in the sandbox (needs bubblewrap)", () => {
  test("start --sandbox runs an agent with the system's tools, and brings its commit out", async ({ repo }) => {
    const script = `test ! -e '${repo.path("README.md")}' && echo "$1 $PASSED" | cat > new.txt && git add . && git commit -qm Inside; exit 7`;
    repo.configure({ agents: { own: { command: ["sh", "-c", script, "sh"] } } });
    const flags = ["--agent", "own", "--sandbox", "--env", "PASSED=yes"];
    expect((await repo.start(["start", "ann", ...flags, "--", "given"])).status).toBe(7);
    expect(repo.git("show", "ann:new.txt")).toBe("given yes");
    expect((await repo.run("status")).sessions).toMatchObject([{ branch: "ann", condition: "orphaned" }]);
    await repo.refused("SANDBOX_FORBIDDEN", "start", "ann", "--agent", "own");
  });

  test("the sandbox's options alone do not start an agent unprotected", async ({ repo }) => {
    repo.configure({ agents: { own: { command: ["true"] } } });
    const { json } = await repo.cli("start", "ann", "--agent", "own", "--network", "none");
    expect(json).toMatchObject({ code: "INVALID_ARGUMENT", message: expect.stringContaining("--sandbox") });
    expect((await repo.run("status")).sessions).toEqual([]);
  });

  test("an event from inside acts only for its own session", async ({ repo }) => {
    const [ann, bob] = await repo.sessions("ann", "bob");
    expect((await hookInside(ann, writeEvent(ann, "src/a.ts"))).status).toBe(0);
    expect((await hookInside(ann, writeEvent(bob, "src/b.ts"))).json.stderr).toContain("you work in ann");
    expect((await hookInside(ann, event(bob, "SessionStart"))).json.stdout).toMatch(/session ann.*in a sandbox/s);
    for (const json of [
      event(repo, "WorktreeCreate", { name: "cy" }),
      event(bob, "WorktreeRemove", { worktree_path: bob.dir }),
    ])
      expect((await hookInside(ann, json)).json.stderr).toContain("cannot make or remove another");
    expect([await held(ann), await held(bob)]).toEqual([{ "src/a.ts": "exclusive-write" }, {}]);
    expect((await repo.run("status")).sessions).toHaveLength(2);
  });

  test("during a merge inside, a conflict can be edited and nothing that came in is claimed", async ({ repo }) => {
    const ann = await repo.session("ann");
    ann.gitCommit({ "README.md": "ann\n" });
    repo.gitCommit({ "README.md": "main\n", "src/b.ts": "main\n" });
    const afterShell = event(ann, "PostToolUse", { tool_name: "Bash", tool_input: { command: "git merge main" } });
    const script =
      '! hedgerow hook claude --event "$1" && ! git merge main && hedgerow hook claude --event "$1" && hedgerow hook claude --event "$2"';
    const { json } = await ann.start([
      "session",
      "run",
      "--json",
      "--",
      "sh",
      "-c",
      script,
      "sh",
      writeEvent(ann, "README.md"),
      afterShell,
    ]);
    expect([json.exit_code, Object.keys(await held(ann))]).toEqual([0, ["README.md"]]);
  });

  test("of a client's settings, only the hooks and deny rules are inside", async ({ repo }) => {
    const ann = await repo.session("ann");
    const kept = { hooks: { Stop: [] }, permissions: { deny: ["WebFetch"] } };
    const secrets = { env: { TOKEN: "secret" }, permissions: { ...kept.permissions, allow: ["Bash(login secret)"] } };
    const file = ".claude/settings.local.json";
    repo.write({ [file]: JSON.stringify({ ...kept, ...secrets }) });
    const read = ["node", "-p", "fs.readFileSync(process.argv[1], 'utf8')", repo.path(file)];
    expect(JSON.parse((await ann.start(["session", "run", "--json", "--", ...read])).json.stdout)).toEqual(kept);
  });

  test("a store that was made inside the worktree is never opened", async ({ repo }) => {
    const ann = await repo.session("ann");
    ann.write({ "nested/.git/hedgerow/registry.db": "not a store" });
    const { json } = await hookInside(ann, writeEvent(ann, "nested/a.ts"));
    expect(json.stderr).not.toContain("registry.db");
    expect(json.exit_code).toBe(0);
    expect(fs.readdirSync(ann.path("nested/.git/hedgerow"))).toEqual(["registry.db"]);
  });
});
