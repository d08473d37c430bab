import * as v from "valibot";
import type { Environment } from "../contract/context.ts";
import { EVERY_PATH } from "../git/history.ts";
import { records } from "../git/records.ts";
import { type GitScope, git } from "../git/run.ts";

export const PathStat = v.object({
  path: v.string(),
  available: v.boolean(),
  additions: v.nullable(v.number()),
  deletions: v.nullable(v.number()),
  binary: v.nullable(v.boolean()),
  code: v.optional(v.picklist(["UNTRACKED_TARGET", "STAT_UNAVAILABLE"])),
});
export type PathStat = v.InferOutput<typeof PathStat>;

/** Keeps the user's configuration from changing a diff's content, and the diff from writing the index. */
export const PLAIN_DIFF = {
  args: ["--literal-pathspecs", "diff", ...EVERY_PATH, "--no-textconv", "--diff-algorithm=myers", "--submodule=short"],
  config: { "diff.autoRefreshIndex": "false", "diff.suppressBlankEmpty": "false" },
};

/**
 * Line counts between revisions, or from one to the worktree. With no `paths`, for everything.
 * Git counts a binary file that was only touched as changed, unless it has a `scratchIndex` to refresh.
 */
export async function readStats(
  scope: GitScope,
  revisions: readonly string[],
  paths: readonly string[] = [],
  scratchIndex?: Environment,
): Promise<Map<string, PathStat>> {
  const { stdout } = await git(scope, [...PLAIN_DIFF.args, "--numstat", ...revisions, "--", ...paths], {
    config: { ...PLAIN_DIFF.config, "diff.autoRefreshIndex": String(scratchIndex !== undefined) },
    env: scratchIndex,
  });
  const pathOf = (record: string): string => record.split("\t").slice(2).join("\t");
  return new Map(
    records(stdout, pathOf).map((record) => {
      const [additions = null, deletions = null] = record
        .split("\t", 2)
        .map((lines) => (lines === "-" ? null : Number(lines)));
      return [
        pathOf(record),
        { path: pathOf(record), available: true, additions, deletions, binary: additions === null },
      ];
    }),
  );
}

export function unavailableStat(path: string, untracked: boolean): PathStat {
  return {
    path,
    available: false,
    additions: null,
    deletions: null,
    binary: null,
    code: untracked ? "UNTRACKED_TARGET" : "STAT_UNAVAILABLE",
  };
}
