import path from "node:path";
import { isGranted, standingOf } from "../claims/authorize.ts";
import type { Claimant } from "../claims/claimant.ts";
import { fold } from "../claims/pattern.ts";
import { placeIn, readPath } from "../claims/resource.ts";
import { INDEX, ownPathsOfMerge } from "../git/history.ts";
import { foldersAbove, sortedPaths } from "../git/records.ts";
import { type Change, readStatus } from "../git/status.ts";
import { readText } from "../host/files.ts";
import { headRefusal } from "../ownership/guard.ts";
import type { Repo } from "../ownership/repo.ts";
import { nothingToCommit, unexpectedChanges, unresolvedConflicts } from "./commit-refusals.ts";
import { isStrict, type Selector } from "./commit-selector.ts";
import { type PendingOperation, readPendingOperation } from "./pending-operation.ts";

export interface CommitPlan {
  head: string;
  /** The merge, cherry-pick or revert that the commit concludes. */
  pending: PendingOperation;
  /** The paths that need a claim. */
  paths: string[];
  /** The changes to take from the worktree first. */
  toStage: Change[];
  leftOut: Change[];
  hasGitlink: boolean;
  /** Named paths under which nothing has changed. */
  unchanged: string[];
}

/** Decides what a commit will hold. `repo` is in the session's worktree. */
export async function planCommit(
  repo: Repo,
  session: Claimant,
  selector: Selector,
  message: string,
): Promise<CommitPlan> {
  const status = await readStatus(repo, { committable: true });
  const { head } = status;
  if (!head || status.branch !== session.branch) throw headRefusal(session, status);
  const pending = readPendingOperation(repo.here.gitDir);
  const mergeHeads = pending.MERGE_HEAD?.trim().split("\n") ?? [];
  const edited = mergeHeads.length > 0 ? new Set(await ownPathsOfMerge(repo, [head, ...mergeHeads], INDEX)) : undefined;
  const changes = edited ? withoutWhatMergeBrought(status.changes, edited) : status.changes;

  const { chosen, unchanged } = await choose(repo, session, selector, changes);
  if (selector.partial) addDisplaced(chosen, changes);
  const selected = changes.filter((change) => chosen.has(change.path));
  const leftOut = changes.filter((change) => !chosen.has(change.path));
  const strict = isStrict(selector);
  const inTheWay = selector.partial ? leftOut.filter(({ staged }) => staged && edited) : leftOut;
  if (strict && inTheWay.length > 0)
    throw unexpectedChanges(
      inTheWay,
      selector,
      message,
      selected.length > 0 && !(edited && inTheWay.some(({ staged }) => staged)),
    );
  if (selected.length === 0 && mergeHeads.length === 0) throw nothingToCommit(leftOut, selector, message);

  const toStage = strict || selector.all ? selected.filter(({ unstaged, untracked }) => unstaged || untracked) : [];
  const staging = new Set(toStage);
  const open = selected.filter((change) => change.conflicted && (!staging.has(change) || hasMarkers(repo, change)));
  if (open.length > 0) throw unresolvedConflicts(open);
  const hasGitlink = selected.some(({ repository }) => repository);
  return { head, pending, hasGitlink, paths: sortedPaths(chosen), toStage, leftOut, unchanged };
}

/** Staging marks a conflict as resolved, whatever the file holds. */
function hasMarkers({ cwd }: Repo, change: Change): boolean {
  const text = readText(path.join(cwd, change.path)) ?? "";
  return /^<{7,} /m.test(text) && /^>{7,} /m.test(text);
}

function withoutWhatMergeBrought(changes: readonly Change[], edited: ReadonlySet<string>): Change[] {
  const listed = new Set(changes.map((change) => change.path));
  // Status compares with HEAD, so it misses a path on which the merge's change was undone.
  const undone = [...edited].filter((name) => !listed.has(name));
  return [
    ...changes
      .map((change) => ({ ...change, staged: edited.has(change.path) }))
      .filter(({ staged, unstaged, untracked }) => staged || unstaged || untracked),
    ...undone.map((name) => ({
      path: name,
      staged: true,
      unstaged: false,
      untracked: false,
      deleted: false,
      repository: false,
      record: "",
    })),
  ];
}

async function choose(
  repo: Repo,
  session: Claimant,
  selector: Selector,
  changes: readonly Change[],
): Promise<{ chosen: Set<string>; unchanged: string[] }> {
  const changed = new Set(changes.map((change) => change.path));
  if (selector.all) return { chosen: changed, unchanged: [] };
  if (selector.all_claimed) {
    const standings = await repo.store.read((reader) => standingOf(reader, session, [...changed], "exclusive-write"));
    return { chosen: new Set(standings.filter(isGranted).map((standing) => standing.path)), unchanged: [] };
  }
  if (!selector.resources)
    return { chosen: new Set(changes.filter(({ staged }) => staged).map((change) => change.path)), unchanged: [] };

  const place = placeIn(session.worktree, repo.here);
  const named = new Map(
    selector.resources
      .map((typed) => readPath(place, typed, changed))
      .map((name) => [fold(name, session.folding), name]),
  );
  const unchanged = new Map(named);
  const chosen = new Set<string>();
  for (const name of changed) {
    const folded = fold(name, session.folding);
    for (const start of [folded, ...foldersAbove(folded)]) {
      if (named.has(start)) chosen.add(name);
      unchanged.delete(start);
    }
  }
  return { chosen, unchanged: [...unchanged.values()] };
}

/** A file cannot be committed while the file or folder that it replaces stays. */
function addDisplaced(chosen: Set<string>, changes: readonly Change[]): void {
  const folders = new Set([...chosen].flatMap(foldersAbove));
  const displaced = changes.filter(
    (change) => folders.has(change.path) || foldersAbove(change.path).some((folder) => chosen.has(folder)),
  );
  for (const change of displaced) chosen.add(change.path);
}
