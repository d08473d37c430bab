import { Refusal } from "../contract/refusal.ts";
import { type LoggedCommit, pathsBetween, pathsOfCommits, readLog } from "../git/history.ts";
import { type GitOperation, operationInProgress } from "../git/operation.ts";
import { sortedPaths } from "../git/records.ts";
import { gitText } from "../git/run.ts";
import { readStatus } from "../git/status.ts";
import { readTarget } from "../landing/target.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { namedSession } from "../ownership/select.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import type { Attempt } from "./attempt.ts";
import { byAuthor } from "./setup-output.ts";

/** What Git shows of a task's work, over all of its attempts. */
export interface Work {
  session: Session;
  head: string;
  branch: string | undefined;
  operation: GitOperation | undefined;
  /** The target's tip. */
  tip: string;
  /** Where the work leaves the target. */
  forkPoint: string;
  /** Newest first, and none that the target has. */
  commits: LoggedCommit[];
  /** What any of those commits changes. */
  touched: string[];
  /** What those commits change, taken together. */
  committed: string[];
  uncommitted: string[];
  conflicted: string[];
}

export async function observeWork(
  repo: Repo,
  { task, session_id, base }: Pick<Attempt, "task" | "session_id" | "base">,
): Promise<Work> {
  const session = await namedSession(repo.store, session_id);
  const scope = enterWorktree(repo, session);
  const [{ head, branch, changes }, { sha: tip }, operation] = await Promise.all([
    readStatus(scope, { committable: true }),
    readTarget(repo, session.target),
    operationInProgress(scope, adminDirOfSession(repo.here.commonDir, session)),
  ]);
  if (!head) throw new Refusal("BRANCH_MISMATCH", `The worktree of ${session.branch} is on a branch with no commit`);
  const commits = head === base ? [] : await readLog(scope, ["--topo-order", head, `^${tip}`, `^${base}`]);
  const isLinear = commits.every(({ parents }) => parents.length === 1);
  const forkPoint = isLinear
    ? (commits.at(-1)?.parents[0] ?? head)
    : (await gitText(scope, ["merge-base", head, tip, base], { expect: [0, 1] })) || base;
  const touched = await pathsOfCommits(scope, commits);
  const differing = new Set(isLinear && commits.length <= 1 ? touched : await pathsBetween(scope, forkPoint, head));
  return {
    session,
    head,
    branch,
    operation,
    tip,
    forkPoint,
    commits,
    touched,
    committed: touched.filter((path) => differing.has(path)),
    uncommitted: sortedPaths((await byAuthor(repo, task, session, changes)).worker.map(({ path }) => path)),
    conflicted: changes.flatMap(({ path, conflicted }) => (conflicted ? path : [])),
  };
}

/** For a caller that must go on whatever became of the worktree. */
export function observeWorkIfAble(repo: Repo, attempt: Attempt): Promise<Work | Refusal> {
  return observeWork(repo, attempt).catch((error) => {
    repo.signal.throwIfAborted();
    if (error instanceof Refusal) return error;
    throw error;
  });
}

export function changedPaths({ committed, uncommitted }: Pick<Work, "committed" | "uncommitted">): string[] {
  return sortedPaths([...committed, ...uncommitted]);
}
