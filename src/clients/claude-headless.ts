import * as v from "valibot";
import { ServedModel } from "./claude-transcripts.ts";
import { Amount, sum } from "./figure.ts";
import { type Headless, type HeadlessLaunch, type Outcome, UNKNOWN_OUTCOME } from "./headless.ts";
import { loose, readJsonLines } from "./json-lines.ts";

/** Up to the next operator that is not quoted, escaped or part of a redirection. */
const SIMPLE_COMMAND = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[<>]&|&>|[^;&|\n])+/gs;

const REDIRECTIONS = /(\s+[\d&]?[<>]{1,2}&?\s*[^\s'"]+)+\s*$/;

/** Claude Code judges each command of a list or pipeline by itself, and apart from its redirections. */
function rulesFor(check: string): string[] {
  return [check, ...(check.match(SIMPLE_COMMAND) ?? []).map((command) => command.replace(REDIRECTIONS, ""))]
    .map((command) => command.trim())
    .filter(Boolean)
    .map((command) => `Bash(${command.replace(/[\\()]/g, "\\$&")})`);
}

function args({ model, maxCostUsd, isSandboxed, checks }: HeadlessLaunch): string[] {
  const shell = isSandboxed ? ["Bash"] : ["Bash(hedgerow *)", ...checks.flatMap(rulesFor)];
  return [
    // Only the stream names the model that was served, and leaves the id behind when the process is killed.
    ...["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits"],
    // `--allowedTools` would split a check at its commas.
    ...["--settings", JSON.stringify({ permissions: { allow: [...new Set(["mcp__hedgerow", ...shell])] } })],
    ...(model ? [`--model=${model}`] : []),
    ...(maxCostUsd === undefined ? [] : [`--max-budget-usd=${maxCostUsd}`]),
  ];
}

const ModelUsage = v.object({
  inputTokens: Amount,
  outputTokens: Amount,
  cacheReadInputTokens: v.optional(Amount, 0),
  cacheCreationInputTokens: v.optional(Amount, 0),
});

const Event = v.object({
  type: v.string(),
  session_id: loose(v.string()),
  parent_tool_use_id: loose(v.string()),
  message: loose(v.object({ model: ServedModel })),
  is_error: loose(v.boolean()),
  subtype: loose(v.string()),
  result: loose(v.string()),
  errors: loose(v.array(v.string())),
  total_cost_usd: loose(Amount),
  modelUsage: loose(v.record(v.string(), ModelUsage)),
});

function readResult(result: v.InferOutput<typeof Event>): Partial<Outcome> {
  // Unlike `usage`, this covers subagents.
  const used = result.modelUsage && Object.values(result.modelUsage);
  return {
    endedWell: result.is_error === undefined ? "unknown" : !result.is_error && result.subtype === "success",
    message: result.result ?? (result.errors?.join("\n") || result.subtype) ?? "unknown",
    inputTokens: used
      ? sum(used.map((by) => by.inputTokens + by.cacheReadInputTokens + by.cacheCreationInputTokens))
      : "unknown",
    outputTokens: used ? sum(used.map((by) => by.outputTokens)) : "unknown",
    costUsd: result.total_cost_usd ?? "unknown",
  };
}

async function readOutcome(stdoutFile: string): Promise<Outcome> {
  const outcome = { ...UNKNOWN_OUTCOME };
  for await (const event of readJsonLines(stdoutFile, Event)) {
    outcome.conversationId = event.session_id ?? outcome.conversationId;
    if (event.type === "result") Object.assign(outcome, readResult(event));
    if (event.type !== "assistant" || event.parent_tool_use_id) continue;
    outcome.model = event.message?.model ?? outcome.model;
    // A background task can start another turn after a result.
    outcome.endedWell = "unknown";
  }
  return outcome;
}

export const claudeHeadless: Headless = { keepsToCost: true, args, readOutcome };
