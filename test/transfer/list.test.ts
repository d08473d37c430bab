import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect } from "vitest";
import { register } from "../support/machines.ts";
import { test } from "../support/world.ts";

const list = (folder, ...flags) => folder.run("conversation", "list", ...flags);

test("an absent registry is not an empty one", async ({ repo }) => {
  const { details } = await repo.refused("NO_REGISTRY", "conversation", "list", "--branch", "main");
  expect(details).not.toHaveProperty("claimed");
  repo.top.write({ "home/.claude/sessions/1.key": "" });
  expect(await list(repo.top)).toMatchObject({ conversations: [], confidence: "confirmed", claimed: null, refs: null });
});

test("live conversations of every repository come with their branch, session and dwell", async ({
  repo,
  makeWorld,
}) => {
  const [ann, elsewhere] = [await repo.session("ann"), makeWorld()];
  elsewhere.git("checkout", "-q", "--detach");
  const now = Date.now();
  const records = [
    {
      sessionId: "a",
      cwd: ann.path("src"),
      name: "fix",
      status: "waiting",
      statusUpdatedAt: now - 7_200_000,
      novel: 1,
    },
    { sessionId: "b", cwd: elsewhere.dir, updatedAt: now + 1e6, name: 7 },
    { sessionId: "c", cwd: repo.top.path("gone") },
    { sessionId: "reused pid", procStart: "1" },
    { sessionId: "dead", pid: spawnSync("true").pid },
    { sessionId: "no pid", pid: -1 },
  ];
  for (const [index, record] of records.entries()) register(repo, { startedAt: index, ...record }, index);
  repo.top.write({ "home/.claude/sessions/torn.json": '{"pid":' });

  const { conversations, confidence } = await list(repo.top);
  expect(confidence).toBe("confirmed");
  expect(conversations).toMatchObject([
    {
      ...{ conversation_id: "a", session_id: ann.id, name: "fix", pid: process.pid, branch: "ann", unresolved: null },
      ...{ repository: repo.path(".git"), started_at: new Date(0).toISOString(), status: "waiting" },
      status_dwell_ms: expect.toSatisfy((dwell) => dwell >= 7_200_000),
    },
    {
      name: null,
      session_id: null,
      branch: null,
      unresolved: "DETACHED_HEAD",
      status_updated_at: null,
      status_dwell_ms: 0,
    },
    { repository: null, unresolved: "NOT_GIT_REPOSITORY", status_dwell_ms: null },
  ]);
  expect((await repo.start(["conversation", "list"])).stdout).toMatch(/fix +\d+ +waiting 2h +ann/);
  expect(elsewhere.exists(".git/hedgerow")).toBe(false);

  repo.env.PATH = "/nowhere";
  expect((await list(repo.top)).conversations[1].unresolved).toBe("GIT_SPAWN_FAILED");
});

test("a record whose start time cannot be compared makes the report unverified", async ({ repo }) => {
  register(repo, { sessionId: "a", procStart: "Thu Jan  1 00:00:00 2026" });
  expect(await list(repo)).toMatchObject({
    confidence: "unverified",
    conversations: [{ conversation_id: "a", cwd: null }],
  });
});

test("--branch says what uses a branch in one repository", async ({ repo, makeWorld }) => {
  const [ann, twin] = [await repo.session("ann"), makeWorld()];
  repo.addOrigin();
  repo.git("branch", "free/below");
  twin.git("switch", "-qc", "ann");
  for (const [name, folder] of Object.entries({ one: ann, two: ann, main: repo, twin }))
    register(repo, { sessionId: name, cwd: folder.dir }, name);
  expect(await list(repo.top, "--branch", "ann", "--repository", "repo")).toMatchObject({
    conversations: [{ conversation_id: "one" }, { conversation_id: "two" }],
    ...{ worktree: ann.dir, refs: ["refs/heads/ann", "refs/remotes/origin/ann"] },
    ...{ claimed: true, roster_readable: true, refs_readable: true },
  });
  expect((await list(ann, "--branch", "main")).worktree).toBe(repo.dir);
  expect(await list(repo, "--branch", "free")).toMatchObject({
    conversations: [],
    worktree: null,
    refs: [],
    claimed: false,
  });
  await repo.top.refused("NOT_GIT_REPOSITORY", "conversation", "list", "--branch", "ann");

  repo.wrapGit('case "$*" in *for-each-ref*) exit 128;; esac');
  expect(await list(repo, "--branch", "ann")).toMatchObject({ refs: [], refs_readable: false, claimed: true });
});

test("--branch still answers when the registry cannot be read", async ({ repo }) => {
  register(repo, {});
  const { readdirSync } = fs;
  fs.readdirSync = (folder, options) => {
    if (folder.endsWith("sessions")) throw Object.assign(new Error("EACCES"), { syscall: "scandir", code: "EACCES" });
    return readdirSync(folder, options);
  };
  const report = await list(repo, "--branch", "main").finally(() => Object.assign(fs, { readdirSync }));
  expect(report).toMatchObject({ roster_readable: false, confidence: "unverified", claimed: true });
});

test("--self goes by the id, then the pid, then the socket's name", async ({ repo }) => {
  register(repo, { sessionId: "mine" });
  register(repo, { sessionId: "parent", pid: process.ppid, procStart: undefined }, "parent");
  const selfWith = async (env) => {
    Object.assign(repo.env, env);
    return (await list(repo, "--self")).conversations.map((row) => row.conversation_id);
  };
  repo.env.CLAUDE_CODE_HOST_SESSION_ID = "mine";
  await repo.refused("NO_SELF_IDENTITY", "conversation", "list", "--self");
  repo.env.CLAUDE_CODE_SESSION_ID = "stale";
  await repo.refused("NO_SELF_ROW", "conversation", "list", "--self");
  expect(await selfWith({ CLAUDE_CODE_MESSAGING_SOCKET: `/nowhere/1/${process.pid}.sock` })).toEqual(["mine"]);
  expect(await selfWith({ CLAUDE_PID: String(process.ppid) })).toEqual(["parent"]);
  expect(await selfWith({ CLAUDE_CODE_SESSION_ID: "mine" })).toEqual(["mine"]);
});
