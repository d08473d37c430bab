import fc from "fast-check";
import { describe, expect } from "vitest";
import { claude } from "../../src/clients/claude.ts";
import { codex } from "../../src/clients/codex.ts";
import { LIMITS } from "../../src/contract/limits.ts";
import { test } from "../support/world.ts";

function fileOf(repo, ...lines) {
  repo.top.write({
    "a.jsonl": lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n"),
  });
  return repo.top.path("a.jsonl");
}

const answer = (id, output_tokens, ...content) => ({
  type: "assistant",
  cwd: "/w",
  message: { id, model: "m", content, usage: { input_tokens: 10, cache_read_input_tokens: 100, output_tokens } },
});

test("Claude Code's repeated message counts once, and a cost that later answers outdate is unknown", async ({
  repo,
}) => {
  const file = fileOf(
    repo,
    `\uFEFF${JSON.stringify({ type: "user", timestamp: "2026-01-02T03:04:05Z", message: { content: "hi" } })}\r`,
    answer("one", 1),
    "x".repeat(LIMITS.transcript_line_bytes + 1),
    answer("one", 5, { id: "edit", name: "NotebookEdit", input: { notebook_path: "n.ipynb" } }),
    { type: "cost-state", totalCostUSD: 1 },
    { type: "system", subtype: "compact_boundary", timestamp: "2026-02-02T00:00:00Z" },
    answer("two", 2),
    '{"type":"assist',
  );
  expect(await claude.transcripts.read(file)).toEqual({
    startedAt: "2026-01-02T03:04:05.000Z",
    compactions: 1,
    tokens: 227,
    costUsd: "unknown",
    model: "m",
    writtenPaths: ["/w/n.ipynb"],
  });
});

test("Codex's compactions, running total and moved files are read", async ({ repo }) => {
  const total = (total_tokens) => ({ type: "event_msg", payload: { info: { total_token_usage: { total_tokens } } } });
  const moved = { status: "completed", changes: { "/w/a": { move_path: "/w/b" } } };
  const file = fileOf(repo, total(5), { type: "compacted", payload: {} }, total(9), {
    type: "event_msg",
    payload: { item: moved },
  });
  expect(await codex.transcripts.read(file)).toMatchObject({
    compactions: 1,
    tokens: 9,
    writtenPaths: ["/w/a", "/w/b"],
  });
});

describe.for([claude, codex])("$name", ({ name, headless, transcripts }) => {
  test("a killed turn keeps its id and claims no ending", async ({ repo }) => {
    const begun = { claude: { type: "system", session_id: "c1" }, codex: { type: "thread.started", thread_id: "c1" } };
    expect(await headless.readOutcome(fileOf(repo, begun[name], '{"type":"result","is_error":fal'))).toMatchObject({
      conversationId: "c1",
      endedWell: "unknown",
      outputTokens: "unknown",
    });
  });

  test("garbage and absent files give no figure", async ({ repo }) => {
    const expectNothing = async (file) => {
      const figures = [await headless.readOutcome(file), await transcripts.read(file)].flatMap(Object.values);
      expect(figures.filter((figure) => figure !== "unknown" && figure !== "unsupported")).toEqual([]);
    };
    await expectNothing(repo.path("absent"));
    const garbage = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.json()));
    await fc.assert(
      fc.asyncProperty(garbage, (lines) => expectNothing(fileOf(repo, ...lines))),
      { numRuns: 30 },
    );
  });
});
