import path from "node:path";
import * as v from "valibot";
import { entriesOf, entryAt, realPath } from "../host/files.ts";
import { lockHolder } from "../host/processes.ts";
import { findRollouts, readRolloutName } from "./codex-transcripts.ts";
import { type Companion, type Conversations, type LiveConversation, startOf } from "./conversations.ts";
import { Amount } from "./figure.ts";
import { codexHome } from "./homes.ts";
import { firstOf, loose, readJsonLines } from "./json-lines.ts";
import { lengthOfWholeLines, linesFromEnd } from "./lines-from-end.ts";

const Meta = v.object({
  type: v.literal("session_meta"),
  payload: v.object({
    parent_thread_id: loose(v.string()),
    history_base: loose(v.object({ thread_id: v.string(), end_byte_offset: Amount })),
  }),
});
const Place = v.object({ type: v.picklist(["session_meta", "turn_context"]), payload: v.object({ cwd: v.string() }) });
const Compaction = v.object({ type: v.literal("compacted") });
const Spawn = v.object({ payload: v.object({ item: v.object({ receiver_thread_ids: v.array(v.string()) }) }) });

async function metaOf(rollout: string): Promise<v.InferOutput<typeof Meta>["payload"] | undefined> {
  return (await firstOf(readJsonLines(rollout, Meta)))?.payload;
}

async function lastFolderOf(rollout: string): Promise<string | undefined> {
  return (await firstOf(linesFromEnd(rollout, '"cwd"', Place)))?.payload.cwd;
}

/** Codex keeps no registry, but locks a file for each conversation that it has open. */
async function roster(home: string): Promise<LiveConversation[] | undefined> {
  const folder = realPath(path.join(home, "thread-writer-locks"));
  if (!entryAt(folder)?.isDirectory()) return undefined;
  const live: LiveConversation[] = [];
  for (const { name } of entriesOf(folder)) {
    const id = name.match(/^(\w.*)\.lock$/)?.[1];
    const holder = id && (await lockHolder(path.join(folder, name)));
    if (!holder) continue;
    const [rollout] = findRollouts(home, id);
    if (rollout && (await metaOf(rollout))?.parent_thread_id) continue;
    const known = rollout && { cwd: await lastFolderOf(rollout), startedAt: (await startOf(rollout))?.getTime() };
    live.push({ id, pid: holder.pid, isConfirmed: true, ...known });
  }
  return live;
}

/** The rollouts that one needs: the start of the one that it was forked from, and its subagents' whole. */
async function* needsOf(rollout: string): AsyncGenerator<{ id: string; upTo: number }> {
  const base = (await metaOf(rollout))?.history_base;
  if (base) yield { id: base.thread_id, upTo: base.end_byte_offset };
  for await (const { payload } of linesFromEnd(rollout, "spawn_agent", Spawn))
    for (const id of payload.item.receiver_thread_ids) yield { id, upTo: Number.POSITIVE_INFINITY };
}

async function companions(home: string, transcript: string): Promise<{ files: Companion[]; warnings: string[] }> {
  const sizes = new Map([[transcript, 0]]);
  const warnings: string[] = [];
  for (const rollout of sizes.keys()) {
    for await (const { id, upTo } of needsOf(rollout)) {
      const [file] = findRollouts(home, id);
      if (file) sizes.set(file, Math.max(sizes.get(file) ?? 0, Math.min(upTo, await lengthOfWholeLines(file))));
      else if (Number.isFinite(upTo)) warnings.push(`It is a fork of ${id}, which is gone, so Codex cannot resume it`);
    }
  }
  sizes.delete(transcript);
  return { files: [...sizes].map(([file, size]) => ({ name: path.basename(file), file, size })), warnings };
}

function placeRollout(home: string, name: string): { target: string; id: string } {
  const { day = "", id = "" } = readRolloutName(name) ?? {};
  return { target: path.join(home, "sessions", ...day.split("-"), name), id };
}

export const codexConversations: Conversations = {
  home: codexHome,
  findAll: findRollouts,
  roster,
  describe: async (rollout) => ({
    title: null,
    cwd: (await lastFolderOf(rollout)) ?? null,
    compacted: (await firstOf(linesFromEnd(rollout, "compacted", Compaction))) !== undefined,
  }),
  companions,
  accepts: (id, fileName, others) => readRolloutName(fileName)?.id === id && others.every(readRolloutName),
  place: (home, _id, fileName) => placeRollout(home, fileName).target,
  placeCompanion: (home, _transcript, name) => placeRollout(home, name),
  // Without `-C`, its commands would run in the folder that it came from.
  resumeArgs: (id, folder) => ["-C", folder, "resume", id],
};
