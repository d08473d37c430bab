import * as v from "valibot";
import { Amount } from "./figure.ts";
import { type Headless, type HeadlessLaunch, type Outcome, UNKNOWN_OUTCOME } from "./headless.ts";
import { loose, readJsonLines } from "./json-lines.ts";

/** Its own sandbox cannot be nested in Hedgerow's. */
export const WITHOUT_OWN_SANDBOX = ["--sandbox", "danger-full-access"];

function args({ model, isSandboxed, gitFolders }: HeadlessLaunch): string[] {
  const ownSandbox = ["--sandbox", "workspace-write", ...gitFolders.flatMap((folder) => ["--add-dir", folder])];
  return [
    ...["exec", "--json", ...(isSandboxed ? WITHOUT_OWN_SANDBOX : ownSandbox)],
    // A login shell resets PATH, and with it loses `hedgerow` and the tools that the checks need.
    ...["--config", "allow_login_shell=false"],
    ...(model ? [`--model=${model}`] : []),
    "-",
  ];
}

const Event = v.object({
  type: v.string(),
  thread_id: loose(v.string()),
  item: loose(v.object({ type: v.literal("agent_message"), text: v.string() })),
  usage: loose(v.object({ input_tokens: Amount, output_tokens: Amount })),
  error: loose(v.object({ message: v.string() })),
});

async function readOutcome(stdoutFile: string): Promise<Outcome> {
  const outcome: Outcome = { ...UNKNOWN_OUTCOME, model: "unsupported", costUsd: "unsupported" };
  for await (const { type, thread_id, item, usage, error } of readJsonLines(stdoutFile, Event)) {
    if (type === "thread.started") outcome.conversationId = thread_id ?? "unknown";
    if (type === "item.completed" && item) outcome.message = item.text;
    if (type === "turn.failed") outcome.message = error?.message ?? "unknown";
    if (type !== "turn.completed" && type !== "turn.failed") continue;
    outcome.endedWell = type === "turn.completed";
    outcome.inputTokens = usage?.input_tokens ?? "unknown";
    outcome.outputTokens = usage?.output_tokens ?? "unknown";
  }
  return outcome;
}

export const codexHeadless: Headless = { keepsToCost: false, args, readOutcome };
