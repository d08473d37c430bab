import path from "node:path";
import pMap from "p-map";
import { recall } from "../contract/context.ts";
import { divergences, pathsWithinPairs } from "../git/graph.ts";
import { operationInProgress } from "../git/operation.ts";
import { sortedPaths } from "../git/records.ts";
import { HEADS, resolveCommit } from "../git/refs.ts";
import { type Change, readStatus } from "../git/status.ts";
import { readText } from "../host/files.ts";
import { parallelism } from "../host/processes.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { findTargetTip } from "../ownership/target-copy.ts";

export interface Work {
  head: string;
  changes: Change[];
  /** What an open merge brings in. */
  merging?: string;
}

export async function readWork(repo: Repo, session: Session): Promise<Work | undefined> {
  const { state, adminDir = "" } = observePresence(repo.here.commonDir, session);
  if (state !== "healthy") return undefined;
  const { head, branch, changes } = await readStatus(inWorktree(repo, session.worktree), { committable: true });
  // Halfway through a rebase or a bisect, only the branch has all the session's work.
  if (branch === undefined && (await operationInProgress(repo, adminDir))) {
    const tip = await resolveCommit(inRepository(repo), HEADS + session.branch);
    return tip ? { head: tip, changes: [] } : undefined;
  }
  return head ? { head, changes, merging: readText(path.join(adminDir, "MERGE_HEAD"))?.match(/^\w+/)?.[0] } : undefined;
}

/** Where a session has worked, and where its target has moved meanwhile. */
export interface Footprint extends Work {
  session: Session;
  /** Committed or not. */
  paths: string[];
  target: string | undefined;
  onTarget: string[];
}

/** Costs one `git status` in each worktree, and four calls for each distinct target. */
export async function readFootprints(
  repo: Repo,
  sessions: readonly Session[],
): Promise<{ footprints: Footprint[]; warnings: string[] }> {
  const warnings: string[] = [];
  const read = async (session: Session): Promise<Footprint[]> => {
    const work = await recall(repo, session.session_id, "work", () => readWork(repo, session)).catch(() => undefined);
    repo.signal.throwIfAborted();
    if (work) return [{ session, ...work, paths: [], target: undefined, onTarget: [] }];
    warnings.push(`${session.branch} was left out, because its worktree could not be read`);
    return [];
  };
  const footprints = (
    await pMap(
      sessions.filter(({ state }) => state === "active"),
      read,
      { concurrency: parallelism() },
    )
  ).flat();

  const scope = inRepository(repo);
  for (const name of new Set(footprints.map(({ session }) => session.target))) {
    const group = footprints.filter(({ session }) => session.target === name);
    const target = (await findTargetTip(scope, name))?.sha;
    const standing = target
      ? await divergences(
          scope,
          target,
          group.map(({ head }) => head),
        )
      : undefined;
    const forkOf = ({ head, session }: Footprint): string => standing?.get(head)?.fork ?? session.base_revision;
    const ranges = [
      ...new Set(group.flatMap((side) => [side.head, target ?? forkOf(side)].map((end) => `${forkOf(side)} ${end}`))),
    ];
    const diffs = await pathsWithinPairs(
      scope,
      ranges.map((range) => range.split(" ") as [string, string]),
    );
    const within = new Map(ranges.map((range, index) => [range, diffs[index] ?? []]));
    for (const side of group) {
      side.target = target;
      side.onTarget = within.get(`${forkOf(side)} ${target}`) ?? [];
      // What an open merge has staged from the target is not the session's work.
      const incoming = new Set(side.merging ? side.onTarget : []);
      side.paths = sortedPaths([
        ...(within.get(`${forkOf(side)} ${side.head}`) ?? []),
        ...side.changes.filter(({ path, unstaged }) => unstaged || !incoming.has(path)).map(({ path }) => path),
      ]);
    }
  }
  return { footprints, warnings };
}
