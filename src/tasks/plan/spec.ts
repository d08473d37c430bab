import * as v from "valibot";
import type { Resource } from "../../claims/claim.ts";
import type { Bounds } from "../../claims/lease-table.ts";
import { hasWildcard } from "../../claims/pattern.ts";
import { Strings } from "../../contract/fields.ts";

const Text = v.nullable(v.string());

/** What a task's file says. */
export const TaskSpec = v.object({
  task: v.string(),
  title: v.string(),
  description: Text,
  /** Null for a draft. */
  scope: v.nullable(Strings),
  exclude: Strings,
  after: Strings,
  /** Empty when the configured `verify` applies. */
  verify: Strings,
  frozen: Strings,
  retries: v.number(),
  agent: Text,
  model: Text,
  method: Text,
  timeout: v.nullable(v.number()),
  sandbox: v.boolean(),
  review: Text,
  rollback: Text,
  /** Those that were not cut. */
  outcomes: Strings,
});
export type TaskSpec = v.InferOutput<typeof TaskSpec>;

export const PlanFault = v.object({ task: v.string(), file: v.string(), line: v.number(), message: v.string() });
export type PlanFault = v.InferOutput<typeof PlanFault>;

/** All that can be told from one file alone. */
export interface ReadTask {
  spec: TaskSpec;
  /** Covers what the work is judged by, so that ticking an outcome or adding a finding does not change it. */
  sha256: string;
  lines: { scope: number; after: number };
  faults: Omit<PlanFault, "task" | "file">[];
  unknownKeys: string[];
}

export interface PlannedTask extends ReadTask {
  file: string;
}

/** A plain name stands for the file or for all below the folder, whichever it turns out to be. */
export function resourcesOf(paths: readonly string[]): Resource[] {
  return paths.map((resource) => ({ resource, kind: hasWildcard(resource) ? "pattern" : "tree" }));
}

export function boundsOf({ scope, exclude, frozen }: TaskSpec): Bounds {
  return { scope: resourcesOf(scope ?? []), exclude: resourcesOf([...exclude, ...frozen]) };
}
