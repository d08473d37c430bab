import fs from "node:fs";
import { expect } from "vitest";
import { codex } from "../../src/clients/codex.ts";
import { withThreadState } from "../../src/clients/codex-threads.ts";
import { event, send } from "../support/hook-events.ts";
import { ID, jsonLines, snapshot, test } from "../support/machines.ts";

const rollout = (id) => `home/.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${id}.jsonl`;
const meta = (payload) => ({
  type: "session_meta",
  timestamp: "2026-01-02T03:04:05Z",
  payload: { cwd: "/old", ...payload },
});

test("a Codex fork takes along its subagent, and only as much of its parent as it needs", async ({ repo, other }) => {
  const start = jsonLines(meta());
  const fork = jsonLines(
    meta({ history_base: { thread_id: "parent", end_byte_offset: start.length } }),
    { type: "event_msg", payload: { item: { tool: "spawn_agent", receiver_thread_ids: ["helper"] } } },
    { type: "compacted" },
    { type: "turn_context", payload: { cwd: repo.dir } },
  );
  repo.top.write({ [rollout("parent")]: `${start}later\n`, [rollout("fork")]: fork, [rollout("helper")]: start });
  const names = [
    ["fork", "First"],
    ["fork", "Second"],
    ["parent", "Of the fork"],
  ];
  repo.top.write({
    "home/.codex/session_index.jsonl": jsonLines(...names.map(([id, thread_name]) => ({ id, thread_name }))),
  });
  const packed = await repo.run("conversation", "export", "fork");
  expect(packed).toMatchObject({ client: "codex", title: "Second", compacted: true, cwd: repo.dir, branch: "main" });

  other.top.write({ [rollout("parent")]: "another\n" });
  await other.refused("EXISTS", "conversation", "import", packed.bundle);
  fs.rmSync(other.top.path(rollout("parent")));
  const { routes } = await other.run("conversation", "import", packed.bundle);
  expect(routes[0].argv).toEqual(["codex", "-C", other.dir, "resume", "fork"]);
  expect(["parent", "fork", "helper"].map((id) => other.top.read(rollout(id)))).toEqual([start, fork, start]);

  const ann = await repo.session("ann");
  for (const session_id of ["parent", "fork"]) await send(ann, event(ann, "SessionStart", { session_id }), "codex");
  await other.run("session", "import", (await ann.verb("export")).bundle);
  expect(other.top.read(rollout("parent"))).toBe(`${start}later\n`);
});

test("a Codex conversation is busy during a turn, and has its last name", async ({ repo }) => {
  const edge = (type, second) => ({ type: "event_msg", timestamp: new Date(second * 1000), payload: { type } });
  const stateAfter = (thread_name, ...edges) => {
    repo.top.write({
      [rollout("a")]: jsonLines(meta(), ...edges, edge("token_count", 9)),
      "home/.codex/session_index.jsonl": jsonLines({ id: "a", thread_name: "Old" }, { id: "a", thread_name }),
    });
    return withThreadState(codex.conversations, repo.top.path("home/.codex"), { id: "a" });
  };
  expect(await stateAfter("")).toEqual({ id: "a" });
  const started = edge("task_started", 1);
  expect(await stateAfter("New", started)).toEqual({ id: "a", name: "New", status: "busy", statusUpdatedAt: 1000 });
  for (const end of ["task_complete", "turn_aborted"])
    expect(await stateAfter("New", started, edge(end, 2))).toMatchObject({ status: "idle", statusUpdatedAt: 2000 });
});

test("a sandboxed conversation goes to the sandboxes' home, and never through a link there", async ({
  repo,
  other,
}) => {
  const HOME = ".git/hedgerow/sandbox/shared-home";
  const ann = await repo.session("ann");
  await send(ann, event(ann, "SessionStart", { session_id: ID }));
  repo.write({ [`${HOME}/projects/p/${ID}.jsonl`]: "{}\n" });
  const { bundle } = await ann.verb("export");
  fs.symlinkSync(repo.path("src"), repo.path(HOME, "projects/p", ID));
  await ann.refused("SANDBOX_FORBIDDEN", "session", "export");

  other.write({ [`${HOME}/config.toml`]: "" });
  fs.symlinkSync(other.path("src"), other.path(HOME, "projects"));
  const before = snapshot(other);
  await other.refused("SANDBOX_FORBIDDEN", "session", "import", bundle);
  expect(snapshot(other)).toEqual(before);
  fs.rmSync(other.path(HOME, "projects"));
  const { conversations } = await other.run("session", "import", bundle);
  expect(conversations).toMatchObject([{ transcript: expect.stringContaining(other.path(HOME)) }]);
});
