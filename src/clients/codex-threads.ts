import path from "node:path";
import * as v from "valibot";
import { entryAt } from "../host/files.ts";
import type { Conversations, LiveConversation } from "./conversations.ts";
import { firstOf, loose, Timestamp } from "./json-lines.ts";
import { linesFromEnd } from "./lines-from-end.ts";

const TurnEdge = v.object({
  type: v.literal("event_msg"),
  timestamp: loose(Timestamp),
  payload: v.object({ type: v.picklist(["task_started", "task_complete", "turn_aborted"]) }),
});

/** A rollout holds no name. Each rename adds a line to one index, and an empty name clears it. */
export async function threadName(home: string, id: string): Promise<string | undefined> {
  const index = path.join(home, "session_index.jsonl");
  if (!entryAt(index)?.isFile()) return undefined;
  const Named = v.object({ id: v.literal(id), thread_name: v.string() });
  return (await firstOf(linesFromEnd(index, id, Named)))?.thread_name || undefined;
}

/** Adds what Codex's locks do not say. A rollout shows where each turn starts and ends, but no wait for approval. */
export async function withThreadState(
  { findAll }: Conversations,
  home: string,
  live: LiveConversation,
): Promise<LiveConversation> {
  if (live.id === undefined) return live;
  const [rollout] = findAll(home, live.id);
  const edge = rollout ? await firstOf(linesFromEnd(rollout, '"event_msg"', TurnEdge)) : undefined;
  return {
    ...live,
    name: await threadName(home, live.id),
    status: edge && (edge.payload.type === "task_started" ? "busy" : "idle"),
    statusUpdatedAt: edge?.timestamp?.getTime(),
  };
}
