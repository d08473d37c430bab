import type { Claim } from "../claims/claim.ts";
import type { Tone } from "../contract/view.ts";
import type { Answer } from "./ask.ts";
import type { Landing, Task } from "./facts.ts";

// What the page and the terminal show. The page gets each field on its own, and again only when it changes.

export type Standing = "stuck" | "waiting" | "ready" | "landing" | "working" | "idle";

export interface Row {
  id: string;
  branch: string;
  label: string | null;
  /** Only where there is more than one. */
  host: string | null;
  target: string;
  worktree: string;
  standing: Standing;
  doing: string;
  active_at: string;
  claims: number;
  /** Absent until Git has been asked, and null where it cannot say. */
  ahead?: number | null;
  behind?: number | null;
  changed?: number | null;
}

/** Something that wants a person, with the command that moves it on. */
export interface Item {
  title: string;
  detail: string;
  tone: Tone;
  branches: string[];
  task?: string;
  steps: { why: string; command: string }[];
}

export interface Moment {
  id: number;
  at: string;
  who: string | null;
  task?: string;
  what: string;
  tone?: Tone;
}

export type Holding = [resource: string, kind: Claim["kind"], mode: Claim["mode"]];
export type TaskNode = Task & { failure: string | null };

export interface Board {
  repository: string;
  rows: Row[];
  stuck: Item[];
  /** Null until the first forecast, and while none can be made. */
  conflicts: { items: Item[]; total: number; overlaps: number; paths: string[]; warnings: string[] } | null;
  ready: Item[];
  /** By session id. */
  claims: Record<string, Holding[]>;
  files: string[];
  tasks: { nodes: TaskNode[]; total: number };
  queue: Landing[];
  timeline: Moment[];
  trash: { entries: { id: string; branch: string; how: string; at: string; command: string }[]; total: number };
  faults: string[];
}

export type TaskDetail = Answer<"task show"> & {
  /** The names in each attempt's evidence folder. */
  evidence_files: Record<number, string[]>;
};

/** Until Git has answered, an empty list is not yet good news. */
export function hasBeenRead({ rows }: Board): boolean {
  return rows.length === 0 || rows.some(({ changed }) => changed !== undefined);
}
