import { CLIENTS } from "../../clients/connect.ts";
import { type TranscriptFacts, UNKNOWN_FACTS } from "../../clients/transcripts.ts";
import type { Config } from "../../contract/config.ts";
import { Refusal } from "../../contract/refusal.ts";
import { sandboxPath } from "../../ownership/confinement.ts";
import type { Repo } from "../../ownership/repo.ts";
import type { Attempt, Conversation, Gate } from "../attempt.ts";
import { callingConversation } from "../caller.ts";
import { amendAttempt, logTaskEvent } from "../task-table.ts";
import { ADVICE, hasLimits, judgeHealth, type Reading } from "./judge.ts";

export async function readTranscript(
  repo: Repo,
  conversation: Conversation | null,
  isSandboxed = false,
): Promise<TranscriptFacts> {
  const client = CLIENTS.find(({ name }) => name === conversation?.client);
  if (!client || !conversation) return UNKNOWN_FACTS;
  const home = isSandboxed && { [client.sandbox.settingsVariable]: sandboxPath(repo.here.commonDir, "shared-home") };
  const file =
    conversation.transcript ?? client.transcripts.find({ ...repo, env: { ...repo.env, ...home } }, conversation.id);
  return file ? client.transcripts.read(file) : UNKNOWN_FACTS;
}

function minutesSince(repo: Repo, time: string): Reading["minutes"] {
  const minutes = (repo.now().getTime() - Date.parse(time)) / 60_000;
  return Number.isNaN(minutes) ? "unknown" : Math.max(0, minutes);
}

function readingOf(repo: Repo, { startedAt, compactions, tokens, costUsd }: TranscriptFacts): Reading {
  return { minutes: minutesSince(repo, startedAt), compactions, tokens, cost_usd: costUsd };
}

const NOT_OFFERED: Reading = {
  minutes: "unsupported",
  compactions: "unsupported",
  tokens: "unsupported",
  cost_usd: "unsupported",
};

async function readWorker(
  repo: Repo,
  { client, conversation, launch, start, dispatched_at }: Attempt,
): Promise<Reading> {
  const read =
    client || conversation ? readingOf(repo, await readTranscript(repo, conversation, launch?.sandboxed)) : NOT_OFFERED;
  // What the client printed as it ended is more complete than its transcript.
  const { input_tokens, output_tokens, cost_usd = "unknown" } = launch?.ending?.usage ?? {};
  return {
    ...read,
    ...(typeof read.minutes !== "number" && { minutes: minutesSince(repo, start?.started_at ?? dispatched_at) }),
    ...(typeof input_tokens === "number" &&
      typeof output_tokens === "number" && { tokens: input_tokens + output_tokens }),
    ...(cost_usd !== "unknown" && { cost_usd }),
  };
}

function gateOf(repo: Repo, { health }: Config, event: Gate["event"], reading: Reading): Gate {
  return { event, at: repo.now().toISOString(), ...judgeHealth(reading, health), reading };
}

/** How a task's worker stands against the limits. */
export async function passGate(repo: Repo, config: Config, attempt: Attempt, event: Gate["event"]): Promise<Gate> {
  return gateOf(repo, config, event, await readWorker(repo, attempt));
}

export function withGate({ health }: Attempt, gate: Gate): Gate[] {
  return [...health.filter(({ event }) => event !== gate.event), gate];
}

export async function recordGate(repo: Repo, config: Config, attempt: Attempt, event: Gate["event"]): Promise<Gate> {
  const gate = await passGate(repo, config, attempt, event);
  await repo.store.write(async (tx) => {
    await amendAttempt(tx, attempt, (stored) => ({
      conversation: attempt.conversation ?? stored.conversation,
      health: withGate(stored, gate),
    }));
    await logTaskEvent(tx, attempt, "health", { event, status: gate.status });
  });
  return gate;
}

/** How the conversation that is calling stands. A person or a script has none. */
export async function callersGate(repo: Repo, config: Config, event: Gate["event"]): Promise<Gate> {
  const conversation = callingConversation(repo.env);
  return gateOf(
    repo,
    config,
    event,
    conversation ? readingOf(repo, await readTranscript(repo, conversation)) : NOT_OFFERED,
  );
}

/** A coordinator that is near or past a limit dispatches nothing new. */
export async function requireNoRestriction(repo: Repo, config: Config): Promise<void> {
  if (!hasLimits(config.health)) return;
  const { status, reasons, reading } = await callersGate(repo, config, "MATERIAL_TRANSITION");
  const measured = Object.fromEntries(
    Object.entries(config.health ?? {}).filter(([measure]) => typeof reading[measure as keyof Reading] === "number"),
  );
  const verdict = judgeHealth(reading, measured).status;
  if (verdict !== "WARNING" && verdict !== "ROTATE_REQUIRED") return;
  throw new Refusal(
    "TASK_NOT_READY",
    `This conversation dispatches nothing new: ${reasons.join("; ")}. ${ADVICE[verdict]}`,
    {
      details: { reason: "health", status, reasons },
      next: [{ id: "rotate", why: "Hand over to a fresh conversation", argv: ["task", "rotate"] }],
    },
  );
}
