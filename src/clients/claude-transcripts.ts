import path from "node:path";
import * as v from "valibot";
import { entriesOf } from "../host/files.ts";
import { PATH_FIELDS } from "./events.ts";
import { Amount, sum } from "./figure.ts";
import { claudeHome } from "./homes.ts";
import { loose, readJsonLines, Timestamp } from "./json-lines.ts";
import {
  filesUnder,
  isConversationId,
  newestFirst,
  type TranscriptFacts,
  type Transcripts,
  UNKNOWN_FACTS,
} from "./transcripts.ts";

/** The client signs its own error messages "<synthetic>". */
export const ServedModel = loose(v.pipe(v.string(), v.notValue("<synthetic>")));

const Tokens = v.fallback(Amount, 0);

const Block = v.object({
  id: loose(v.string()),
  name: loose(v.string()),
  input: loose(v.record(v.string(), v.unknown())),
  tool_use_id: loose(v.string()),
  is_error: loose(v.boolean()),
});

const Line = v.object({
  type: v.string(),
  subtype: loose(v.string()),
  timestamp: loose(Timestamp),
  cwd: loose(v.string()),
  totalCostUSD: loose(Amount),
  message: loose(
    v.object({
      id: loose(v.string()),
      model: ServedModel,
      content: loose(v.array(Block)),
      usage: loose(
        v.object({
          input_tokens: Tokens,
          output_tokens: Tokens,
          cache_read_input_tokens: Tokens,
          cache_creation_input_tokens: Tokens,
        }),
      ),
    }),
  ),
});
type Line = v.InferOutput<typeof Line>;

/** What a conversation and its subagents add up to. */
interface Tally {
  /** By message: each of a message's blocks has a line that repeats its usage. */
  tokens: Map<string, number>;
  /** By tool call. One that has no result yet may have written. */
  edits: Map<string, string>;
}

function count({ tokens, edits }: Tally, { message, cwd = "/" }: Line): void {
  if (message?.usage) tokens.set(message.id ?? `#${tokens.size}`, sum(Object.values(message.usage)));
  for (const { id, name = "", input, tool_use_id, is_error } of message?.content ?? []) {
    const file = input?.[PATH_FIELDS.get(name) ?? ""];
    if (id && typeof file === "string") edits.set(id, path.resolve(cwd, file));
    if (tool_use_id && is_error) edits.delete(tool_use_id);
  }
}

export function sideFolderOf(transcript: string): string {
  return transcript.replace(/\.jsonl$/, "");
}

async function read(file: string): Promise<TranscriptFacts> {
  const facts = { ...UNKNOWN_FACTS };
  const tally: Tally = { tokens: new Map(), edits: new Map() };
  let compactions: number | undefined;
  for await (const line of readJsonLines(file, Line)) {
    count(tally, line);
    compactions = (compactions ?? 0) + Number(line.type === "system" && line.subtype === "compact_boundary");
    if (facts.startedAt === "unknown" && line.timestamp) facts.startedAt = line.timestamp.toISOString();
    if (line.type === "cost-state" || line.type === "assistant") facts.costUsd = line.totalCostUSD ?? "unknown";
    facts.model = line.message?.model ?? facts.model;
  }
  if (compactions === undefined) return facts;
  const subagents = filesUnder(path.join(sideFolderOf(file), "subagents")).filter((name) => name.endsWith(".jsonl"));
  for (const subagent of subagents) for await (const line of readJsonLines(subagent, Line)) count(tally, line);
  return {
    ...facts,
    compactions,
    tokens: sum(tally.tokens.values()),
    writtenPaths: [...new Set(tally.edits.values())],
  };
}

export function findTranscripts(home: string, id: string): string[] {
  const projects = path.join(home, "projects");
  if (!isConversationId(id)) return [];
  return newestFirst(entriesOf(projects).map(({ name }) => path.join(projects, name, `${id}.jsonl`)));
}

export const claudeTranscripts: Transcripts = { find: (ctx, id) => findTranscripts(claudeHome(ctx), id)[0], read };
