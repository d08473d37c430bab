import path from "node:path";
import * as v from "valibot";
import { entryAt } from "../host/files.ts";
import { readClaudeRoster } from "./claude-roster.ts";
import { findTranscripts, sideFolderOf } from "./claude-transcripts.ts";
import type { Conversations } from "./conversations.ts";
import { claudeHome } from "./homes.ts";
import { firstOf, loose } from "./json-lines.ts";
import { linesFromEnd } from "./lines-from-end.ts";
import { filesUnder } from "./transcripts.ts";

const LONGEST_NAME = 200;

/** The name under which Claude Code keeps a project's transcripts. It works on UTF-16 units. */
export function projectFolderName(project: string): string {
  const name = project.replace(/[^A-Za-z0-9]/g, "-");
  if (name.length <= LONGEST_NAME) return name;
  const hash = project.split("").reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`;
}

const Title = v.object({ type: v.literal("custom-title"), customTitle: loose(v.string()) });
const Compaction = v.object({ type: v.literal("system"), subtype: v.literal("compact_boundary") });

export const claudeConversations: Conversations = {
  home: claudeHome,
  findAll: findTranscripts,
  roster: readClaudeRoster,

  async describe(transcript) {
    const [title, place, compaction] = await Promise.all([
      firstOf(linesFromEnd(transcript, "custom-title", Title)),
      firstOf(linesFromEnd(transcript, '"cwd"', v.object({ cwd: v.string() }))),
      firstOf(linesFromEnd(transcript, "compact_boundary", Compaction)),
    ]);
    return { title: title?.customTitle ?? null, cwd: place?.cwd ?? null, compacted: compaction !== undefined };
  },

  async companions(_home, transcript) {
    const folder = sideFolderOf(transcript);
    const found = filesUnder(folder).map((file) => ({ file, entry: entryAt(file) }));
    return {
      files: found.flatMap(({ file, entry }) =>
        entry?.isFile() ? { name: path.relative(folder, file), file, size: entry.size } : [],
      ),
      warnings: found.flatMap(({ file, entry }) =>
        entry?.isFile() ? [] : `${file} is no regular file, and stays behind`,
      ),
    };
  },

  // A side folder of that name would be the project's memory, which every conversation reads.
  accepts: (id) => id.toLowerCase() !== "memory",
  place: (home, id, _fileName, folder) => path.join(home, "projects", projectFolderName(folder), `${id}.jsonl`),
  placeCompanion: (_home, transcript, name) => ({ target: path.join(sideFolderOf(transcript), name) }),
  sideFolder: sideFolderOf,
  resumeArgs: (id) => ["--resume", id],
};
