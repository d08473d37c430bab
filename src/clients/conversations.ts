import * as v from "valibot";
import type { Context } from "../contract/context.ts";
import { firstOf, readJsonLines, Timestamp } from "./json-lines.ts";

/** Times are in milliseconds since the epoch. */
export interface LiveConversation {
  id: string | undefined;
  pid: number;
  /** The process is known to be the one that registered, and no later one with its pid. */
  isConfirmed: boolean;
  cwd?: string | undefined;
  name?: string | undefined;
  status?: string | undefined;
  startedAt?: number | undefined;
  updatedAt?: number | undefined;
  statusUpdatedAt?: number | undefined;
}

export interface Description {
  title: string | null;
  /** The last folder that it worked in. */
  cwd: string | null;
  compacted: boolean;
}

/** A file that travels with a transcript. */
export interface Companion {
  /** Its path in a bundle, below the conversation's id. */
  name: string;
  file: string;
  /** How much of its start is needed. */
  size: number;
}

/** What it takes to list a client's conversations, and to move one. `home` is the client's own folder. */
export interface Conversations {
  home(ctx: Context): string;
  /** Every transcript with that id, newest first. */
  findAll(home: string, id: string): string[];
  /** Undefined when the client has no registry there. */
  roster(home: string): Promise<LiveConversation[] | undefined>;
  describe(transcript: string): Promise<Description>;
  companions(home: string, transcript: string): Promise<{ files: Companion[]; warnings: string[] }>;
  /** False for names that the client would not have given, and that could put a file where it has another meaning. */
  accepts(id: string, fileName: string, companions: readonly string[]): boolean;
  /** Where a transcript goes, if it is to go on in `folder`. */
  place(home: string, id: string, fileName: string, folder: string): string;
  /** `id` is set for a companion that is a conversation itself. */
  placeCompanion(home: string, transcript: string, name: string): { target: string; id?: string };
  /** The folder that belongs to a transcript alone, if the client keeps one. */
  sideFolder?(transcript: string): string;
  resumeArgs(id: string, folder: string): string[];
}

export async function startOf(transcript: string): Promise<Date | undefined> {
  return (await firstOf(readJsonLines(transcript, v.object({ timestamp: Timestamp }))))?.timestamp;
}
