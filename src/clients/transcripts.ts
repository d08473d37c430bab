import path from "node:path";
import type { Context } from "../contract/context.ts";
import { entriesOf, entryAt } from "../host/files.ts";
import type { Figure } from "./figure.ts";

/** Tokens and paths cover subagents too. */
export interface TranscriptFacts {
  /** As an ISO time. */
  startedAt: Figure<string>;
  compactions: Figure<number>;
  /** Sent, cached and received, over all requests. */
  tokens: Figure<number>;
  /** Claude Code writes it as it exits, so it is unknown during a turn. */
  costUsd: Figure<number>;
  /** The last one that Claude Code was served, or that Codex asked for. */
  model: Figure<string>;
  /** Absolute, with links unresolved. An edit that was refused or failed is not among them. */
  writtenPaths: Figure<string[]>;
}

export const UNKNOWN_FACTS: TranscriptFacts = {
  startedAt: "unknown",
  compactions: "unknown",
  tokens: "unknown",
  costUsd: "unknown",
  model: "unknown",
  writtenPaths: "unknown",
};

export interface Transcripts {
  /** The newest file with that id. For a sandboxed client, set its `settingsVariable` to the sandboxes' shared home. */
  find(ctx: Context, conversationId: string): string | undefined;
  read(file: string): Promise<TranscriptFacts>;
}

/** An id becomes a file's name and a command's argument. */
export function isConversationId(id: string): boolean {
  return /^\w[\w.-]{0,199}$/.test(id);
}

/** Everything but folders, at any depth. No link below the folder is followed. */
export function filesUnder(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(path.join(folder, entry.name)) : path.join(folder, entry.name),
  );
}

/** Those that are regular files. */
export function newestFirst(files: readonly string[]): string[] {
  return files
    .flatMap((file) => {
      const entry = entryAt(file);
      return entry?.isFile() ? { file, time: entry.mtimeMs } : [];
    })
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}
