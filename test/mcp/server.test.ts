import { expect } from "vitest";
import { COMMAND_NAMES } from "../../src/commands/catalog.ts";
import { listTools } from "../../src/mcp/tools.ts";
import { connect } from "../support/mcp.ts";
import { test, until } from "../support/world.ts";

test("a worker creates, claims, commits and lands through the default tools", async ({ repo }) => {
  const { tools, call, client } = await connect(repo);
  expect(tools).toHaveLength(16);
  expect(client.getInstructions()).toContain("session_create");

  const { worktree: cwd } = await call("session_create", { branch: "ann" });
  expect(await call("session_claim", { resources: ["src/b.ts"], cwd })).toMatchObject({ command: "session claim" });
  const edit = { operation: "source-write", resources: ["src/b.ts"], cwd: "../repo.worktrees/ann" };
  expect(await call("authorize", edit)).toMatchObject({ allowed: true, branch: "ann" });
  repo.at(cwd).write({ "src/b.ts": "new\n" });
  expect(await call("commit", { all: true, message: "Change b", cwd })).toMatchObject({ ok: true });
  expect(await call("land", { cwd })).toMatchObject({ ok: true, closed: true });
  expect(repo.read("src/b.ts")).toBe("new\n");
});

test("a refusal is a tool error with the CLI's envelope, and so is bad input", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src/a.ts");
  const { call } = await connect(bob);

  const refusal = await call("session_claim", { resources: ["src/a.ts"] });
  expect(refusal).toMatchObject({ code: "RESOURCE_CLAIM_CONFLICT", details: { owner_branch: "ann" } });
  expect(refusal).toEqual((await bob.cli("session", "claim", "src/a.ts")).json);
  expect(await call("commit", undefined)).toMatchObject({ code: "MISSING_ARGUMENT" });
  expect((await call("status", { cdw: "." })).message).toContain("Did you mean cwd?");
  expect(await call("status", { cwd: 1 })).toMatchObject({ code: "INVALID_ARGUMENT" });
  expect(await call("status", { cwd: "nowhere" })).toMatchObject({ code: "NOT_GIT_REPOSITORY" });
  await expect(call("session_discard", {})).rejects.toThrow("--tools all");
  await expect(call("comit", {})).rejects.toThrow("Did you mean commit?");
});

test("--tools all serves what needs no terminal or shell, with truthful annotations", async ({ repo }) => {
  const { tools, call } = await connect(repo, "--tools", "all");
  const titles = tools.map(({ title }) => title);
  expect(COMMAND_NAMES.filter((name) => !titles.includes(`hedgerow ${name}`))).toEqual(
    expect.arrayContaining(["init", "start", "cd", "shell-init", "mcp", "hook", "git-hook", "completion"]),
  );
  const hints = Object.fromEntries(
    tools.map(({ name, annotations: { readOnlyHint, destructiveHint, openWorldHint } }) => [
      name,
      [readOnlyHint, destructiveHint, openWorldHint],
    ]),
  );
  expect(hints).toMatchObject({
    status: [true, false, false],
    commit: [false, false, false],
    land: [false, false, true],
    session_close: [false, false, true],
    session_discard: [false, true, false],
    push: [false, true, true],
  });

  const ann = await repo.session("ann");
  for (const { name, annotations, inputSchema } of tools)
    if (annotations.readOnlyHint && inputSchema.required.length === 0)
      expect((await call(name, { cwd: ann.dir })).code).not.toBe("INTERNAL_ERROR");
  expect(await call("log", { follow: true, after: 99 })).toMatchObject({ code: "INVALID_ARGUMENT" });
});

test("a waiting call reports progress, lets others through, and leaves the queue when cancelled", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src/a.ts");
  const { call } = await connect(bob);
  const [stop, messages] = [new AbortController(), []];
  const onprogress = ({ message }) => messages.push(message);
  const wait = { resources: ["src/a.ts"], wait: true };
  const isQueued = async () => JSON.stringify(await repo.run("status")).includes('"waiting_for":["ann"]');

  const cancelled = call("session_claim", wait, { signal: stop.signal, onprogress });
  await until(() => messages.length > 0);
  expect([messages[0], await isQueued()]).toEqual(["Waiting for ann to release src/a.ts", true]);
  stop.abort("enough");
  await expect(cancelled).rejects.toThrow("enough");
  await until(async () => !(await isQueued()));

  const waiting = call("session_claim", wait, { onprogress });
  await until(isQueued);
  await call("session_release", { all: true, force: true, cwd: ann.dir });
  expect(await waiting).toMatchObject({ ok: true, added: [{ resource: "src/a.ts" }] });
});

test("a wait with no timeout still ends", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src/a.ts");
  const { run } = (await listTools("worker")).get("session_claim");
  const progress = () => {
    repo.clockSkewMs = 51_000;
  };
  await expect(
    run({ ...repo.context(bob.dir), progress }, { resources: ["src/a.ts"], wait: true }),
  ).rejects.toMatchObject({ code: "CLAIM_WAIT_TIMEOUT" });
});

test("of concurrent calls for one file, one wins", async ({ repo }) => {
  const { call } = await connect(repo);
  const create = (index) => call("session_create", { branch: `agent${index}`, claims: ["src/a.ts"] });
  const codes = (await Promise.all([...Array(12).keys()].map(create))).map(({ code = "won" }) => code);
  expect(codes.sort()).toEqual([...Array(11).fill("RESOURCE_CLAIM_CONFLICT"), "won"]);
});

test("a server that started in a worktree does not keep it from closing", async ({ repo }) => {
  const ann = await repo.session("ann");
  const { call } = await connect(ann);
  expect(await call("session_claims", {})).toMatchObject({ ok: true });
  expect((await repo.cli("session", "close", "ann")).json).toMatchObject({ worktree_removed: true });
});

test("it answers server/discover with -32601, and exits when its input ends, even with a call waiting", async ({
  repo,
}) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src/a.ts");
  const clientInfo = { name: "test", version: "1" };
  const input = [
    { method: "server/discover" },
    { method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { method: "tools/call", params: { name: "session_claims" } },
    { method: "tools/call", params: { name: "session_claim", arguments: { resources: ["src"], wait: true } } },
  ].map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`);

  const { status, stdout, stderr } = await bob.start(["mcp"], { input: `not JSON\n${input.join("")}` });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: 0, error: { code: -32601 } },
    { id: 1, result: { serverInfo: { name: "hedgerow" } } },
    { id: 2, result: { isError: false } },
  ]);
});
