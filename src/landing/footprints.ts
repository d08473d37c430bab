import pMap from "p-map";
import { divergences, pathsWithinPairs } from "../git/graph.ts";
import { sortedPaths } from "../git/records.ts";
import { listBranchCopies, preferredCopy } from "../git/refs.ts";
import { type Change, readStatus } from "../git/status.ts";
import { parallelism } from "../host/processes.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";

/** Where a session has worked, and where its target has moved meanwhile. */
export interface Footprint {
  session: Session;
  head: string;
  changes: Change[];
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
    const { state } = observePresence(repo.here.commonDir, session);
    const status =
      state === "healthy"
        ? await readStatus(inWorktree(repo, session.worktree), { committable: true }).catch(() => undefined)
        : undefined;
    repo.signal.throwIfAborted();
    if (status?.head)
      return [{ session, head: status.head, changes: status.changes, paths: [], target: undefined, onTarget: [] }];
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
    const target = preferredCopy(await listBranchCopies(scope, name), name)?.sha;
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
      side.paths = sortedPaths([
        ...(within.get(`${forkOf(side)} ${side.head}`) ?? []),
        ...side.changes.map(({ path }) => path),
      ]);
      side.onTarget = within.get(`${forkOf(side)} ${target}`) ?? [];
    }
  }
  return { footprints, warnings };
}
