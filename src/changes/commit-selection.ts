import path from "node:path";
import { isGranted, standingOf } from "../claims/authorize.ts";
import { fold } from "../claims/pattern.ts";
import { placeIn, readPath } from "../claims/resource.ts";
import { excerpt } from "../contract/limits.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { INDEX, ownPathsOfMerge } from "../git/history.ts";
import { sortedPaths } from "../git/records.ts";
import { type Change, readStatus } from "../git/status.ts";
import { readText } from "../host/files.ts";
import { headRefusal } from "../ownership/guard.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";

export interface Selector {
  all?: boolean;
  resources?: readonly string[];
  all_claimed?: boolean;
  partial?: boolean;
}

export interface CommitPlan {
  head: string;
  /** The other parents, when the commit concludes a merge. */
  mergeHeads: string[];
  /** The paths that need a claim. */
  paths: string[];
  /** The changes to take from the worktree first. */
  toStage: Change[];
  leftOut: Change[];
  /** Named paths under which nothing has changed. */
  unchanged: string[];
}

const CHECKPOINT: NextAction = {
  id: "checkpoint",
  why: "See what has changed, and what is claimed",
  argv: ["checkpoint"],
};

/** Decides what a commit will hold. `repo` is in the session's worktree. */
export async function planCommit(
  repo: Repo,
  session: Session,
  selector: Selector,
  message: string,
): Promise<CommitPlan> {
  const status = await readStatus(repo, { committable: true });
  const { head } = status;
  if (!head || status.branch !== session.branch) throw headRefusal(session, status);
  const mergeHeads = readText(path.join(repo.here.gitDir, "MERGE_HEAD"))?.trim().split("\n") ?? [];
  const edited = mergeHeads.length > 0 ? new Set(await ownPathsOfMerge(repo, [head, ...mergeHeads], INDEX)) : undefined;
  const changes = edited ? withoutWhatMergeBrought(status.changes, edited) : status.changes;

  const { chosen, unchanged } = await choose(repo, session, selector, changes);
  const selected = changes.filter((change) => chosen.has(change.path));
  const leftOut = changes.filter((change) => !chosen.has(change.path));
  const strict = selector.resources !== undefined || selector.all_claimed;
  const inTheWay = selector.partial ? leftOut.filter(({ staged }) => staged && edited) : leftOut;
  if (strict && inTheWay.length > 0) throw unexpectedChanges(inTheWay, selector, message, mergeHeads.length > 0);
  if (selected.length === 0 && mergeHeads.length === 0) throw nothingToCommit(leftOut, selector, message);

  const toStage = strict || selector.all ? selected.filter(({ unstaged, untracked }) => unstaged || untracked) : [];
  return { head, mergeHeads, paths: sortedPaths(chosen), toStage, leftOut, unchanged };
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
  session: Session,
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
    for (
      let start = fold(name, session.folding), last = "";
      start !== last;
      [last, start] = [start, path.posix.dirname(start)]
    ) {
      if (named.has(start)) chosen.add(name);
      unchanged.delete(start);
    }
  }
  return { chosen, unchanged: [...unchanged.values()] };
}

function unexpectedChanges(changes: readonly Change[], selector: Selector, message: string, merging: boolean): Refusal {
  const paths = sortedPaths(changes.map((change) => change.path));
  const selection = selector.resources?.map((resource) => `--resource=${resource}`) ?? ["--all-claimed"];
  const partial = {
    id: "commit-partial",
    why: "Commit the selection and leave the rest",
    argv: ["commit", `--message=${message}`, ...selection, "--partial"],
  };
  const cause = selector.all_claimed ? "Changed, but not under an exclusive-write claim" : "Changed, but not selected";
  return new Refusal("UNEXPECTED_CHANGED_PATHS", `${cause}: ${some(paths)}`, {
    details: excerpt("paths", paths),
    next: merging ? [CHECKPOINT] : [partial, CHECKPOINT],
  });
}

function nothingToCommit(leftOut: readonly Change[], selector: Selector, message: string): Refusal {
  if (leftOut.length === 0 || selector.resources || selector.all_claimed)
    return new Refusal("COMMIT_EMPTY_DIFF", "There are no changes to commit", { next: [CHECKPOINT] });
  return new Refusal(
    "COMMIT_EMPTY_DIFF",
    `Nothing is staged, though ${some(leftOut.map((change) => change.path))} changed`,
    {
      next: [
        { id: "commit-all", why: "Commit every change", argv: ["commit", "--all", `--message=${message}`] },
        CHECKPOINT,
      ],
    },
  );
}
