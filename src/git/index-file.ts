import path from "node:path";
import type { Environment } from "../contract/context.ts";
import { copyWithTimes, entryAt } from "../host/files.ts";
import { withTemporaryFolder } from "../host/temporary-folder.ts";
import { lossyRecords, nulSeparated } from "./records.ts";
import { type GitScope, git } from "./run.ts";

export const GITLINK_MODE = "160000";

export interface IndexEntry {
  mode: string;
  sha: string;
  path: string;
  skipWorktree: boolean;
  assumeUnchanged: boolean;
}

/** The index's entries: all of them, or those whose `ls-files -v --stage` line matches. */
export async function readIndex(
  scope: GitScope,
  { only = /^/, env }: { only?: RegExp; env?: Environment } = {},
): Promise<IndexEntry[]> {
  const { stdout } = await git(scope, ["ls-files", "-z", "-v", "--stage"], { env });
  return lossyRecords(stdout)
    .filter((record) => only.test(record))
    .map((record) => {
      const [tag = "", mode = "", sha = ""] = record.split(" ", 3);
      const path = record.slice(record.indexOf("\t") + 1);
      return { mode, sha, path, skipWorktree: tag.toUpperCase() === "S", assumeUnchanged: tag !== tag.toUpperCase() };
    });
}

/** The entries that `git status` does not look at or into: flagged ones, and submodules. */
export function readUnwatchedEntries(scope: GitScope): Promise<IndexEntry[]> {
  return readIndex(scope, { only: /^([Sa-z]|. 160000) / });
}

/** Runs `use` with an index of its own: a copy of `source`, or an empty one. */
export function withScratchIndex<T>(source: string | undefined, use: (env: Environment) => Promise<T>): Promise<T> {
  return withTemporaryFolder("index", (folder) => {
    const file = path.join(folder, "index");
    if (source !== undefined && entryAt(source)) copyWithTimes(source, file);
    return use({ GIT_INDEX_FILE: file });
  });
}

/** Sets entries without reading the worktree. Each line is `<mode> <sha>\t<path>`, and mode 0 removes. */
export async function setIndexEntries(scope: GitScope, lines: readonly string[], env?: Environment): Promise<void> {
  if (lines.length > 0)
    await git(scope, ["update-index", "-z", "--index-info"], {
      input: nulSeparated(lines),
      env,
      config: { "core.ignoreStat": "false" },
    });
}

/** Edits that skip-worktree or assume-unchanged keep out of `git status`. */
export async function findHiddenEdits(scope: GitScope, entries: readonly IndexEntry[]): Promise<string[]> {
  // A skipped file that is absent is outside a sparse checkout, not deleted.
  const flagged = entries.filter((entry) =>
    entry.skipWorktree ? entryAt(path.join(scope.cwd, entry.path)) : entry.assumeUnchanged,
  );
  if (flagged.length === 0) return [];
  return withScratchIndex(undefined, async (env) => {
    await setIndexEntries(
      scope,
      flagged.map((entry) => `${entry.mode} ${entry.sha}\t${entry.path}`),
      env,
    );
    const config = { "diff.autoRefreshIndex": "true", "core.ignoreStat": "false" };
    return lossyRecords((await git(scope, ["diff", "--name-only", "-z", "--no-renames"], { env, config })).stdout);
  });
}
