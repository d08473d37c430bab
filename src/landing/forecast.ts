import fs from "node:fs";
import path from "node:path";
import pMap from "p-map";
import * as v from "valibot";
import { stage } from "../changes/staging.ts";
import { sharedRuleOf } from "../claims/shared.ts";
import { Strings, warnings } from "../contract/fields.ts";
import { asRefusal } from "../contract/refusal.ts";
import { withScratchIndex } from "../git/index-file.ts";
import { conflictedPaths, conflictsOfEach, scratchCommit } from "../git/merge.ts";
import { sortedPaths } from "../git/records.ts";
import { gitText } from "../git/run.ts";
import { parallelism } from "../host/processes.ts";
import { withTemporaryFolder } from "../host/temporary-folder.ts";
import type { Layout } from "../ownership/layout.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { type Footprint, readFootprints, readWork, type Work } from "./footprints.ts";
import { collidesWithAny } from "./path-set.ts";

const Meeting = v.object({ branches: Strings, paths: Strings, with_target: v.boolean() });

export const Forecast = v.object({
  conflicts: v.array(Meeting),
  overlaps: v.array(Meeting),
  sessions: v.number(),
  warnings,
});
export type Forecast = v.InferOutput<typeof Forecast>;

/** Two sides that touch the same paths. Without `other`, the second is the session's target. */
interface Pair {
  one: Footprint;
  other?: Footprint;
  paths: string[];
}

export async function forecast(
  repo: Repo,
  layout: Layout,
  sessions: readonly Session[],
  only?: Session,
): Promise<Forecast> {
  const { footprints, warnings } = await readFootprints(repo, sessions);
  const pairs = findPairs(footprints, sessions).filter(
    ({ one, other }) => !only || [one, other].some((side) => side?.session.session_id === only.session_id),
  );
  const result: Forecast = { conflicts: [], overlaps: [], sessions: footprints.length, warnings };
  if (pairs.length === 0) return result;

  // Snapshots and merges write objects. These go to a folder that is thrown away.
  return withTemporaryFolder("forecast", async (objects) => {
    fs.mkdirSync(path.join(objects, "info"));
    fs.writeFileSync(path.join(objects, "info", "alternates"), `${path.join(repo.here.commonDir, "objects")}\n`);
    const scope = { ...repo, gitEnv: { GIT_OBJECT_DIRECTORY: objects } };
    const isShared = (name: string, { session }: Footprint): boolean =>
      sharedRuleOf(layout.config.shared ?? {}, name, session.folding) !== undefined;
    // Every session may touch the changelog, and that is no reason to merge every pair.
    const contested = new Set(pairs.filter(({ one, paths }) => !paths.every((name) => isShared(name, one))));
    const involved = new Set([...contested].flatMap(({ one, other }) => (other ? [one, other] : [one])));
    const options = { concurrency: parallelism() };
    const commits = new Map(
      await pMap(involved, async (side) => [side, await snapshotOrHead(scope, side, warnings)] as const, options),
    );
    const merged = await mergeAll(inWorktree(scope, layout.repository), [...contested], commits);

    for (const pair of pairs) {
      const { one, other, paths } = pair;
      const conflicts = sortedPaths(ownConflicts(pair, merged.get(pair) ?? []).filter((name) => !isShared(name, one)));
      const meeting = {
        branches: [one.session.branch, other?.session.branch ?? one.session.target],
        with_target: !other,
      };
      if (conflicts.length > 0) result.conflicts.push({ ...meeting, paths: conflicts });
      else result.overlaps.push({ ...meeting, paths });
    }
    return result;
  });
}

/** Fifty sessions on one file make over a thousand pairs, so each core merges its share in one process. */
async function mergeAll(
  scope: Repo,
  pairs: readonly Pair[],
  commits: ReadonlyMap<Footprint, string>,
): Promise<Map<Pair, string[]>> {
  const count = Math.min(parallelism(), pairs.length);
  const shares = Array.from({ length: count }, (_, share) => pairs.filter((_pair, index) => index % count === share));
  const merged = await pMap(shares, async (share) => {
    const sides = share.map(
      ({ one, other }) => [commits.get(one) ?? "", (other ? commits.get(other) : one.target) ?? ""] as const,
    );
    const found = await conflictsOfEach(scope, sides);
    return share.map((pair, index) => [pair, conflictedPaths(found[index] ?? [])] as const);
  });
  return new Map(merged.flat());
}

/** Between two sessions, a conflict elsewhere is one of them meeting what the other took in from the target. */
function ownConflicts({ one, other, paths }: Pair, conflicts: string[]): string[] {
  if (!other || conflicts.length === 0) return conflicts;
  const [common, fromTarget] = [new Set(paths), new Set([...one.onTarget, ...other.onTarget])];
  const isTheirs = collidesWithAny([...one.paths, ...other.paths]);
  return conflicts.filter((name) => common.has(name) || (isTheirs(name) && !fromTarget.has(name)));
}

/** Work for two branches never meets, unless one of them is a session that lands on the other. */
function findPairs(footprints: readonly Footprint[], sessions: readonly Session[]): Pair[] {
  const targets = new Map(sessions.map(({ branch, target }) => [branch, target]));
  const destinationOf = ({ branch }: Session): string | undefined => {
    const way = new Set([branch]);
    for (const step of way) way.add(targets.get(step) ?? step);
    return [...way].at(-1);
  };
  const sides = footprints
    .filter(({ paths }) => paths.length > 0)
    .map((footprint) => ({ footprint, destination: destinationOf(footprint.session) }));
  return sides.flatMap(({ footprint: one, destination }, index): Pair[] => {
    const collides = collidesWithAny(one.paths);
    const others = sides.slice(index + 1).filter((side) => side.destination === destination);
    return [
      { one, paths: one.onTarget.filter(collides) },
      ...others.map(({ footprint: other }) => ({ one, other, paths: other.paths.filter(collides) })),
    ].filter(({ paths }) => paths.length > 0);
  });
}

/** Agents go on working while they are read, and one worktree's trouble must not hide the others' conflicts. */
async function snapshotOrHead(scope: Repo, side: Footprint, warnings: string[]): Promise<string> {
  const { session } = side;
  try {
    return await snapshot(scope, session, side).catch(async () =>
      snapshot(scope, session, (await readWork(scope, session)) ?? side),
    );
  } catch (error) {
    scope.signal.throwIfAborted();
    warnings.push(`The uncommitted work of ${session.branch} was left out: ${asRefusal(error).message}`);
    return side.head;
  }
}

/** A commit of the worktree as it is now. The real index is not touched. */
async function snapshot(repo: Repo, session: Session, { head, changes, merging }: Work): Promise<string> {
  if (changes.length === 0) return head;
  return withScratchIndex(path.join(adminDirOfSession(repo.here.commonDir, session), "index"), async (index) => {
    const scope = { ...inWorktree(repo, session.worktree), gitEnv: { ...repo.gitEnv, ...index } };
    await stage(
      scope,
      changes.filter(({ unstaged, untracked, repository }) => unstaged || (untracked && !repository)),
    );
    // Until its conflicts are resolved, an open merge has not taken the other side in.
    const parents = merging && !changes.some(({ conflicted }) => conflicted) ? [head, merging] : [head];
    return scratchCommit(scope, await gitText(scope, ["write-tree"]), parents);
  });
}
