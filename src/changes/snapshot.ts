import * as v from "valibot";
import type { Claimant } from "../claims/claimant.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { SESSION_STATES } from "../ownership/session.ts";
import { Checkpoint, takeCheckpoint } from "./checkpoint.ts";
import { evidenceHash } from "./evidence-hash.ts";
import { PathStat, readStats, unavailableStat } from "./stats.ts";

export const Snapshot = v.object({
  ...Checkpoint.entries,
  stats: v.array(PathStat),
  clean: v.boolean(),
  complete: v.boolean(),
  base_revision: v.string(),
  session_state: v.picklist(SESSION_STATES),
  session_updated_at: v.string(),
  evidence_hash: v.string(),
});
export type Snapshot = v.InferOutput<typeof Snapshot>;

export async function takeSnapshot(repo: Repo, session: Claimant): Promise<Snapshot> {
  const { checkpoint, changes } = await takeCheckpoint(repo, session);
  const scope = inWorktree(repo, session.worktree);
  const { changed } = checkpoint.paths;
  const counted = checkpoint.head && changed.length > 0 ? await readStats(scope, [checkpoint.head]) : undefined;
  const untracked = new Set(checkpoint.paths.untracked);
  const stats = changed.map((path) => counted?.get(path) ?? unavailableStat(path, untracked.has(path)));
  const evidence = {
    ...checkpoint,
    stats,
    clean: changed.length === 0,
    complete: stats.every(({ available }) => available),
    base_revision: session.base_revision,
    session_state: session.state,
  };
  // The status records carry the staged content's ids. The time is left out: it moves without the evidence moving.
  const evidence_hash = await evidenceHash(scope, [evidence, changes.map(({ record }) => record)], changed);
  return { ...evidence, session_updated_at: session.updated_at, evidence_hash };
}
