import type { Code } from "../contract/codes.ts";
import { LIST_SESSIONS, type NextAction, REPAIR, Refusal } from "../contract/refusal.ts";
import { type GitOperation, howToEnd, operationInProgress } from "../git/operation.ts";
import { observePresence, presenceRefusal, WORKTREE_CODES } from "./presence.ts";
import type { Repo } from "./repo.ts";
import {
  CREATE_SESSION,
  currentSession,
  inspectAction,
  namedSession,
  noCurrentSession,
  requireActive,
  trashedSession,
} from "./select.ts";
import { type Session, sessionDetails } from "./session.ts";
import { openSessionBy } from "./session-table.ts";

export const HEAD_CODES = ["PROTECTED_BRANCH", "DETACHED_HEAD", "BRANCH_MISMATCH", "OPERATION_IN_PROGRESS"] as const;
export const GUARD_CODES = [
  ...WORKTREE_CODES,
  ...HEAD_CODES,
  "PROTECTED_WORKTREE",
  "WORKTREE_OWNED_BY_OTHER_SESSION",
] as const;

/**
 * Returns the session, once Git and the store agree that the caller is in its worktree and on its branch.
 * `editing` lets a rebase or bisect pass, since its conflicts have to be resolved.
 */
export async function guardSession(
  repo: Repo,
  selector: string | undefined,
  { editing = false } = {},
): Promise<Session> {
  const { here, store } = repo;
  const owner = await currentSession(repo);
  const session =
    selector === undefined
      ? (owner ?? (await openSessionBy(store, "worktree", here.worktree ?? "")) ?? (await trashedSession(repo)))
      : await namedSession(store, selector);
  if (!session) throw here.gitDir === here.commonDir ? protectedWorktree(repo) : noCurrentSession(repo);

  const refusal =
    presenceRefusal(requireActive(session), observePresence(here.commonDir, session)) ??
    placeRefusal(repo, session, owner);
  if (refusal) throw refusal;
  if (here.branch === session.branch) return session;
  const operation = here.branch === undefined ? await operationInProgress(repo, here.gitDir) : undefined;
  if (operation && editing) return session;
  throw operation ? operationRefusal(session, operation) : headRefusal(session, here);
}

function protectedWorktree({ here }: Repo): Refusal {
  return new Refusal(
    "PROTECTED_WORKTREE",
    `${here.worktree ?? here.commonDir} is the main checkout, which no session owns`,
    { next: [CREATE_SESSION, LIST_SESSIONS] },
  );
}

function placeRefusal({ here }: Repo, session: Session, owner: Session | undefined): Refusal | undefined {
  if (owner?.session_id === session.session_id && here.worktree === session.worktree) return undefined;
  const goThere: NextAction = {
    id: "use-session-worktree",
    why: "Work in the session's own worktree",
    argv: ["-C", session.worktree, "guard"],
  };
  const refuse = (code: Code, place: string): Refusal =>
    new Refusal(code, `This is ${place}. The worktree of ${session.branch} is ${session.worktree}`, {
      details: {
        ...sessionDetails(session),
        current_worktree: here.worktree ?? null,
        owner_session_id: owner?.session_id ?? null,
      },
      next: code === "WORKTREE_MISMATCH" ? [goThere, REPAIR] : [goThere],
    });
  if (here.gitDir === here.commonDir) return refuse("PROTECTED_WORKTREE", "the main checkout");
  if (owner && owner.session_id !== session.session_id)
    return refuse("WORKTREE_OWNED_BY_OTHER_SESSION", `the worktree of ${owner.branch}`);
  return refuse("WORKTREE_MISMATCH", here.worktree ?? here.folder);
}

export function operationRefusal(session: Session, operation: GitOperation): Refusal {
  return new Refusal(
    "OPERATION_IN_PROGRESS",
    `git ${operation} is under way on ${session.branch}. End it with ${howToEnd(operation)}`,
    {
      details: { ...sessionDetails(session), operation },
      next: [inspectAction(session)],
    },
  );
}

/** Why a HEAD that is not on the session's branch is refused. */
export function headRefusal(
  session: Session,
  { head, branch }: { head: string | undefined; branch: string | undefined },
): Refusal {
  const more = {
    details: { ...sessionDetails(session), current_branch: branch ?? null, head: head ?? null },
    next: [inspectAction(session)],
  };
  const wayBack = `Go back with \`git switch ${session.branch}\``;
  if (head === undefined)
    return new Refusal("BRANCH_MISMATCH", `The worktree of ${session.branch} is on a branch that does not exist`, {
      ...more,
      next: [REPAIR],
    });
  if (branch === undefined)
    return new Refusal("DETACHED_HEAD", `The worktree of ${session.branch} has a detached HEAD. ${wayBack}`, more);
  if (branch === session.target)
    return new Refusal(
      "PROTECTED_BRANCH",
      `The worktree of ${session.branch} is on its target, ${branch}. ${wayBack}`,
      more,
    );
  return new Refusal("BRANCH_MISMATCH", `The worktree of ${session.branch} is on ${branch}. ${wayBack}`, more);
}
