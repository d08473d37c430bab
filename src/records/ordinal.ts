import fs from "node:fs";
import path from "node:path";
import { folderNamesIn } from "../markdown/files.ts";
import type { Store } from "../store/store.ts";
import { nextAbove, reserveAbove } from "../workspace/numbers.ts";
import type { Records } from "./folder.ts";
import { ordinalOf } from "./names.ts";

/** These share one sequence, so that a number names one piece of work. */
export const NUMBERED_KINDS = ["intake", "groundwork"] as const;

export interface Ordinal {
  ordinal: string;
  /** From the project's root. */
  path: string;
  claimed: boolean;
}

interface Request {
  kind: string;
  slug: string;
  claim: boolean;
}

/** A root outside any repository has no store, and there a claim needs `withRecordsLock`. */
export async function nextOrdinal(records: Records, store: Store | undefined, request: Request): Promise<Ordinal> {
  const highest = NUMBERED_KINDS.flatMap((kind) => [kind, `${kind}/archive`])
    .flatMap((folder) => folderNamesIn(path.join(records.folder, folder)))
    .reduce((best, name) => Math.max(best, ordinalOf(name) ?? 0), 0);
  const sequence = `${path.relative(records.worktree ?? records.root, records.folder)}/{${NUMBERED_KINDS}}`;
  let number = highest + 1;
  if (store)
    number = await (request.claim ? reserveAbove(store, sequence, highest, null) : nextAbove(store, sequence, highest));

  const ordinal = String(number).padStart(2, "0");
  const folder = path.join(records.folder, request.kind, `${ordinal}-${request.slug}`);
  if (request.claim) fs.mkdirSync(folder, { recursive: true });
  return { ordinal, path: path.relative(records.root, folder), claimed: request.claim };
}
