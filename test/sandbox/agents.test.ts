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

  test("a store that was made inside the worktree is never opened", async ({ repo }) => {
    const ann = await repo.session("ann");
    ann.write({ "nested/.git/hedgerow/registry.db": "not a store" });
    const { json } = await hookInside(ann, writeEvent(ann, "nested/a.ts"));
    expect(json.stderr).not.toContain("registry.db");
    expect(json.exit_code).toBe(0);
    expect(fs.readdirSync(ann.path("nested/.git/hedgerow"))).toEqual(["registry.db"]);
  });
});
