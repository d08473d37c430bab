import path from "node:path";
import { unlandedCommits } from "../changes/unlanded.ts";
import { isCovered, standingOf } from "../claims/authorize.ts";
import type { Claimant } from "../claims/claimant.ts";
import { conflictRefusal } from "../claims/conflict.ts";
import { newId } from "../contract/ids.ts";
import { pathsOfCommits } from "../git/history.ts";
import { operationInProgress } from "../git/operation.ts";
import { sortedPaths } from "../git/records.ts";
import { readStatus } from "../git/status.ts";
import { readText, replaceFile } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { claimForEditing } from "./take.ts";

const LISTED = 10;

/** Claims the free paths that a shell call changed. Returns what to tell the agent about the held ones, if there are any. */
export async function settleShellWrites(scope: Repo, claimant: Claimant): Promise<string | undefined> {
  const changed = await changedPaths(scope, claimant);
  const standings = await scope.store.read((reader) => standingOf(reader, claimant, changed, "write"));
  const unclaimed = standings.filter((standing) => !isCovered(standing)).map((standing) => standing.path);
  const conflicts =
    unclaimed.length === 0 ? [] : await scope.store.write((tx) => claimForEditing(scope, tx, claimant, unclaimed));
  if (conflicts.length === 0) return undefined;

  const lines = [];
  for (const conflict of conflicts.slice(0, LISTED))
    lines.push(`- ${(await conflictRefusal(scope.store, claimant, conflict)).message}`);
  return [
    "Hedgerow: this worktree has changes to files that other sessions hold, so they cannot be committed or landed:",
    ...lines,
    ...(conflicts.length > LISTED ? [`- and ${conflicts.length - LISTED} more (see \`hedgerow checkpoint\`)`] : []),
    "Undo those changes, or queue for the files with `hedgerow session claim <path> --wait --sync`.",
  ].join("\n");
}

/** Uncommitted changes, and the commits made since the last call. Older commits are left alone, since their claims may have been given up on purpose. */
async function changedPaths(scope: Repo, claimant: Claimant): Promise<string[]> {
  const { gitDir } = scope.here;
  const [{ head, changes }, operation] = await Promise.all([
    readStatus(scope, { committable: true, lenient: true }),
    operationInProgress(scope, gitDir),
  ]);
  // What a merge or rebase has staged is other people's work.
  const uncommitted = changes
    .filter(({ unstaged, untracked }) => !operation || unstaged || untracked)
    .map((change) => change.path);
  const memo = path.join(gitDir, "hedgerow-seen-head");
  const seen = readText(memo) ?? claimant.base_revision;
  if (!head || head === seen || operation) return sortedPaths(uncommitted);
  const committed = await pathsOfCommits(
    scope,
    await unlandedCommits(scope, claimant, head, [seen, claimant.base_revision], { lenient: true }),
  );
  replaceFile(memo, head, { draft: `${memo}.${newId(scope)}` });
  return sortedPaths([...uncommitted, ...committed]);
}
