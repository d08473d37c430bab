import { ABSENT_MODE, type TreeChange } from "../../git/trees.ts";

/** Paths from `.hedgerow`. */
export interface Summary {
  added: string[];
  changed: string[];
  removed: string[];
}

export function summarise(changes: readonly TreeChange[]): Summary {
  const summary: Summary = { added: [], changed: [], removed: [] };
  for (const { path, before, after } of changes)
    summary[before.mode === ABSENT_MODE ? "added" : after.mode === ABSENT_MODE ? "removed" : "changed"].push(path);
  return summary;
}
