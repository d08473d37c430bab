import { beforeAll, describe, expect } from "vitest";
import { loadCommand } from "../../src/commands/catalog.ts";
import {
  addClients,
  approveCodexHooks,
  CALLS,
  canGoOffline,
  converse,
  installClients,
  shareModelWithSandbox,
  trustCodexProject,
} from "../support/real-clients.ts";
import { hookFindings } from "../support/stand-ins.ts";
import { hasProgram, test, until } from "../support/world.ts";

/** Each client as a user would run it unattended, and its tools as its model calls them. */
const CLIENTS = {
  claude: {
    argv: ["claude", "-p", "Go", "--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__hedgerow"],
    argsInSandbox: ["-p", "Go", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    approve: () => {},
    edit: (folder, file, from, to) => [
      { name: "Read", input: { file_path: folder.path(file) } },
      { name: "Edit", input: { file_path: folder.path(file), old_string: from, new_string: to } },
    ],
    shell: CALLS.claude.shell,
    findTool: (tool) => ({ name: "ToolSearch", input: { query: `hedgerow ${tool}` } }),
    callTool: (tool, input) => ({ name: `mcp__hedgerow__${tool}`, input }),
  },
  codex: {
    argv: ["codex", "exec", "--json", "-s", "workspace-write", "Go"],
    argsInSandbox: ["exec", "--json", "Go"],
    approve: (repo) => {
      trustCodexProject(repo);
      return approveCodexHooks(repo);
    },
    edit: (_folder, file, from, to) => [
      {
        type: "custom_tool_call",
        name: "apply_patch",
        input: `*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch\n`,
      },
    ],
    shell: CALLS.codex.shell,
    findTool: (tool) => ({ type: "tool_search_call", execution: "client", arguments: { query: `hedgerow ${tool}` } }),
    callTool: (name, input) => ({
      type: "function_call",
      namespace: "mcp__hedgerow",
      name,
      arguments: JSON.stringify(input),
    }),
  },
};

async function connected(repo, name) {
  addClients(repo);
  await repo.run("init", "--agent", name);
  await CLIENTS[name].approve(repo);
  return repo.sessions("ann", "bob");
}

async function held(session) {
  return (await session.run("session", "claims", session.id)).claims.map(({ resource }) => resource);
}

describe.skipIf(!canGoOffline)("the makers' own clients (needs unshare and ip)", () => {
  beforeAll(installClients, 600_000);

  describe.for(Object.keys(CLIENTS))("%s", (name) => {
    const { argv, argsInSandbox, edit, shell, findTool, callTool } = CLIENTS[name];

    test("the first agent's edit is claimed, and the second's is blocked with the reason", async ({ repo }) => {
      const [ann, bob] = await connected(repo, name);
      const [briefed] = await converse(ann, argv, edit(ann, "README.md", "hi", "ann"));
      expect(briefed).toContain(`You work in the Hedgerow session ann (${ann.id})`);
      expect([ann.read("README.md"), await held(ann)]).toEqual(["ann\n", ["README.md"]]);

      const sent = await converse(bob, argv, edit(bob, "README.md", "hi", "bob"));
      expect([bob.read("README.md"), await held(bob)]).toEqual(["hi\n", []]);
      expect(sent.at(-2)).not.toContain("is held by ann");
      expect(sent.at(-1)).toMatch(/README\.md is held by ann.*hedgerow session claim README\.md --wait/);
    });

    test("a failing shell command's writes are claimed, and the model hears of a held one", async ({ repo }) => {
      const [ann, bob] = await connected(repo, name);
      await ann.claim("README.md");
      const sent = await converse(bob, argv, [
        shell("echo 1 > passed.txt"),
        shell("echo 2 > failed.txt; echo 3 > README.md; exit 3"),
      ]);
      expect(await held(bob)).toEqual(["failed.txt", "passed.txt"]);
      expect(sent.map((request) => request.includes("README.md is held by ann"))).toEqual([false, false, true]);
    });

    test("in a worktree, the model finds Hedgerow's tools, commits with one and reads a refusal", async ({ repo }) => {
      const [ann, bob] = await connected(repo, name);
      await ann.claim("README.md");
      bob.write({ "src/b.ts": "bob\n" });
      const sent = await converse(bob, argv, [
        findTool("commit"),
        callTool("commit", { all: true, message: "By a tool" }),
        callTool("session_claim", { resources: ["README.md"] }),
      ]);
      expect(sent[1]).toContain((await loadCommand("commit")).summary);
      expect(bob.git("log", "-1", "--format=%s")).toBe("By a tool");
      expect(sent.at(-1)).toContain("RESOURCE_CLAIM_CONFLICT");
    });

    test.skipIf(!hasProgram("bwrap"))(
      "in the sandbox it claims, is blocked and commits (needs bubblewrap)",
      async ({ repo }) => {
        const [ann, bob] = await connected(repo, name);
        await bob.claim("src/a.ts");
        const passed = shareModelWithSandbox(repo);
        const start = ["offline-hedgerow", "start", "--agent", name, "--sandbox", ...passed, "--", ...argsInSandbox];
        const sent = await converse(ann, start, [
          ...edit(ann, "README.md", "hi", "ann"),
          shell(`test ! -e '${bob.dir}' && git commit -qam Inside`),
          ...edit(ann, "src/a.ts", "line 0", "ann"),
        ]);
        expect(sent[0]).toContain("You are in a sandbox");
        expect(sent.at(-1)).toContain("src/a.ts is held by bob");
        expect([await held(ann), repo.git("show", "ann:README.md")]).toEqual([["README.md"], "ann"]);
        expect(ann.git("status", "--porcelain")).toBe("");
      },
    );

    test("the session is orphaned once the client has exited, and not before", async ({ repo }) => {
      const [ann] = await connected(repo, name);
      const conditionOfAnn = async () =>
        (await repo.run("status")).sessions.find(({ branch }) => branch === "ann").condition;
      const ended = converse(ann, argv, [shell("touch waiting; until [ -e go ]; do sleep 0.05; done")]);
      await Promise.race([ended, until(() => ann.exists("waiting"))]);
      const during = await conditionOfAnn();
      ann.write({ go: "" });
      await ended;
      expect([during, await conditionOfAnn()]).toEqual([null, "orphaned"]);
    });
  });

  test("claude -w works in a new session", async ({ repo }) => {
    await connected(repo, "claude");
    const { argv, shell } = CLIENTS.claude;
    const [briefed] = await converse(repo, [...argv, "-w", "cat"], [shell("echo 1 > new.txt")]);
    expect(briefed).toContain("You work in the Hedgerow session cat");
    expect((await repo.run("session", "claims", "cat")).claims).toMatchObject([{ resource: "new.txt" }]);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("an edit that Hedgerow passes still needs Claude Code's own permission", async ({ repo }) => {
    const [ann] = await connected(repo, "claude");
    const argv = ["claude", "-p", "Go", "--permission-mode", "default"];
    const sent = await converse(ann, argv, CLIENTS.claude.edit(ann, "README.md", "hi", "ann"));
    expect([ann.read("README.md"), sent.at(-1).includes("haven't granted it")]).toEqual(["hi\n", true]);
  });

  test("doctor tells whether Codex would run the hooks", async ({ repo }) => {
    addClients(repo);
    repo.write({ ".codex/hooks.json": "\uFEFF{}\r\n" });
    await repo.run("init", "--agent", "codex");
    expect(await hookFindings(repo)).toEqual([expect.stringContaining("trust the project")]);
    trustCodexProject(repo);
    expect(await hookFindings(repo)).toEqual([expect.stringContaining("skips 5 hooks")]);
    await approveCodexHooks(repo);
    expect((await repo.run("init", "--agent", "codex")).idempotent).toBe(true);
    expect(await hookFindings(repo)).toEqual([]);
    repo.replace(".codex/hooks.json", '"timeout": 60', '"timeout": 61');
    expect(await hookFindings(repo)).toEqual([expect.stringContaining("skips 1 hook ")]);
    repo.replace(".codex/hooks.json", '"timeout": 61', '"timeout": "long"');
    expect(await hookFindings(repo)).toEqual([expect.stringContaining("failed to parse")]);
  });
});
