import path from "node:path";
import * as v from "valibot";
import { Amount } from "./figure.ts";
import { codexHome } from "./homes.ts";
import { loose, readJsonLines, Timestamp } from "./json-lines.ts";
import {
  filesUnder,
  isConversationId,
  newestFirst,
  type TranscriptFacts,
  type Transcripts,
  UNKNOWN_FACTS,
} from "./transcripts.ts";

const Item = v.object({
  status: loose(v.string()),
  changes: loose(v.record(v.string(), v.object({ move_path: loose(v.string()) }))),
  tool: loose(v.string()),
  receiver_thread_ids: loose(v.array(v.string())),
});

const Line = v.object({
  type: v.string(),
  timestamp: loose(Timestamp),
  payload: v.object({
    model: loose(v.string()),
    info: loose(v.object({ total_token_usage: v.object({ total_tokens: Amount }) })),
    item: loose(Item),
  }),
});

export function readRolloutName(name: string): { day: string; id: string } | undefined {
  const [, day, id] = name.match(/^rollout-(\d{4}-\d\d-\d\d)T\d\d-\d\d-\d\d-(.+)\.jsonl$/) ?? [];
  return day && id && isConversationId(id) ? { day, id } : undefined;
}

/** `sessions` holds a folder for each year, month and day. */
export function findRollouts(home: string, id: string): string[] {
  const all = ["sessions", "archived_sessions"].flatMap((name) => filesUnder(path.join(home, name)));
  return newestFirst(all.filter((file) => readRolloutName(path.basename(file))?.id === id));
}

function writtenBy({ status, changes = {} }: Partial<v.InferOutput<typeof Item>>): string[] {
  if (status !== "completed") return [];
  return Object.entries(changes).flatMap(([file, { move_path }]) => (move_path ? [file, move_path] : file));
}

async function read(file: string, seen = new Set([file])): Promise<TranscriptFacts> {
  const facts: TranscriptFacts = { ...UNKNOWN_FACTS, costUsd: "unsupported" };
  const [written, subagents] = [new Set<string>(), new Set<string>()];
  let compactions: number | undefined;
  let tokens = 0;
  for await (const { type, timestamp, payload } of readJsonLines(file, Line)) {
    compactions = (compactions ?? 0) + Number(type === "compacted");
    if (facts.startedAt === "unknown" && timestamp) facts.startedAt = timestamp.toISOString();
    if (type === "turn_context") facts.model = payload.model ?? facts.model;
    tokens = payload.info?.total_token_usage.total_tokens ?? tokens;
    for (const edited of writtenBy(payload.item ?? {})) written.add(edited);
    if (payload.item?.tool === "spawn_agent")
      for (const id of payload.item.receiver_thread_ids ?? []) subagents.add(id);
  }
  if (compactions === undefined) return facts;
  for (const id of subagents) {
    const [rollout] = findRollouts(path.resolve(file, "../../../../.."), id);
    if (!rollout || seen.has(rollout)) continue;
    const theirs = await read(rollout, seen.add(rollout));
    if (typeof theirs.tokens === "number") tokens += theirs.tokens;
    if (Array.isArray(theirs.writtenPaths)) for (const edited of theirs.writtenPaths) written.add(edited);
  }
  return { ...facts, compactions, tokens, writtenPaths: [...written] };
}

export const codexTranscripts: Transcripts = {
  find: (ctx, id) => findRollouts(codexHome(ctx), id)[0],
  read: (file) => read(file),
};
