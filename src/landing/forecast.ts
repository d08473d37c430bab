import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import pMap from "p-map";
import * as v from "valibot";
import { stage } from "../changes/staging.ts";
import { sharedRuleOf } from "../claims/shared.ts";
import { Strings, warnings } from "../contract/fields.ts";
import { withScratchIndex } from "../git/index-file.ts";
import { mergeInMemory, scratchCommit } from "../git/merge.ts";
import { sortedPaths } from "../git/records.ts";
import { gitText } from "../git/run.ts";
import { remove } from "../host/files.ts";
import { parallelism } from "../host/processes.ts";
import type { Layout } from "../ownership/layout.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { type Footprint, readFootprints } from "./footprints.ts";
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
  const pairs = findPairs(footprints).filter(
    ({ one, other }) => !only || [one, other].some((side) => side?.session.session_id === only.session_id),
  );
  const result: Forecast = { conflicts: [], overlaps: [], sessions: footprints.length, warnings };
  if (pairs.length === 0) return result;

  // Snapshots and merges write objects. These go to a folder that is thrown away.
  const objects = fs.mkdtempSync(path.join(os.tmpdir(), "hedgerow-forecast-"));
  try {
    fs.mkdirSync(path.join(objects, "info"));
    fs.writeFileSync(path.join(objects, "info", "alternates"), `${path.join(repo.here.commonDir, "objects")}\n`);
    const scope = { ...repo, gitEnv: { GIT_OBJECT_DIRECTORY: objects } };
    const involved = [...new Set(pairs.flatMap(({ one, other }) => (other ? [one, other] : [one])))];
    const commits = new Map(
      await pMap(involved, async (side) => [side, await snapshot(scope, side)] as const, {
        concurrency: parallelism(),
      }),
    );
    const merged = await pMap(
      pairs,
      async ({ one, other }) =>
        mergeInMemory(
          inWorktree(scope, layout.repository),
          commits.get(one) ?? "",
          (other ? commits.get(other) : one.target) ?? "",
        ),
      { concurrency: parallelism() },
    );

    for (const [index, { one, other, paths }] of pairs.entries()) {
      // Between two sessions, a conflict elsewhere is one of them meeting what the other took in from the target.
      const isTheirs = other ? collidesWithAny([...one.paths, ...other.paths]) : (): boolean => true;
      const concerns = (name: string): boolean =>
        !other ||
        paths.includes(name) ||
        (isTheirs(name) && ![one, other].some((side) => side.onTarget.includes(name)));
      const conflicts = (merged[index]?.conflicts ?? []).map((name) =>
        name.includes("~") ? name.replace(/~[0-9a-f]{40,64}$/, "") : name,
      );
      const real = sortedPaths(
        conflicts.filter(
          (name) => concerns(name) && !sharedRuleOf(layout.config.shared ?? {}, name, one.session.folding),
        ),
      );
      const meeting = {
        branches: [one.session.branch, other?.session.branch ?? one.session.target],
        with_target: !other,
      };
      if (real.length > 0) result.conflicts.push({ ...meeting, paths: real });
      else result.overlaps.push({ ...meeting, paths });
    }
    return result;
  } finally {
    remove(objects);
  }
}

function findPairs(footprints: readonly Footprint[]): Pair[] {
  const sides = footprints
    .filter(({ paths }) => paths.length > 0)
    .map((footprint) => ({ footprint, collides: collidesWithAny(footprint.paths) }));
  return sides
    .flatMap(({ footprint: one, collides }, index): Pair[] => [
      { one, paths: one.onTarget.filter(collides) },
      ...sides.slice(index + 1).map(({ footprint: other }) => ({ one, other, paths: other.paths.filter(collides) })),
    ])
    .filter(({ paths }) => paths.length > 0);
}

/** A commit of the worktree as it is now. The real index is not touched. */
async function snapshot(repo: Repo, { session, head, changes }: Footprint): Promise<string> {
  if (changes.length === 0) return head;
  return withScratchIndex(path.join(adminDirOfSession(repo.here.commonDir, session), "index"), async (index) => {
    const scope = { ...inWorktree(repo, session.worktree), gitEnv: { ...repo.gitEnv, ...index } };
    await stage(
      scope,
      changes.filter(({ unstaged, untracked, repository }) => (unstaged || untracked) && !repository),
    );
    return scratchCommit(scope, await gitText(scope, ["write-tree"]), [head]);
  });
}
