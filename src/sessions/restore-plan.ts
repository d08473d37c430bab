import path from "node:path";
import { REPAIR, Refusal } from "../contract/refusal.ts";
import { HEADS, listRefs, resolveCommit } from "../git/refs.ts";
import { adminDirOf, gitDirsOnBranch, loggedHeads } from "../git/worktrees.ts";
import { entryAt, realPath } from "../host/files.ts";
import { findRenamedWorktree, linksToSession } from "../ownership/presence.ts";
import { inRepository, isCopyOf, type Repo } from "../ownership/repo.ts";
import { restoreAction } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { openBranches, openSessionBy } from "../ownership/session-table.ts";
import type { Reader } from "../store/store.ts";
import { branchNames, requireFreeName, requireSessionBranchName } from "./branch-name.ts";
import { exactPlace, isPlaceTaken, placeTaken, requireSafePlace, slugOf, uniqueName } from "./placement.ts";
import { keptAdminDir, keptWorktree, type TrashEntry } from "./trash-entry.ts";

export interface RestoreInput {
  branch?: string;
  worktree?: string;
}

export type Identity = Pick<Session, "branch" | "worktree" | "admin_name">;

export interface RestorePlan {
  /** Where the files come from: the trash, a worktree that was only renamed or unmounted, or the index alone. */
  source: "trash" | "reattach" | "index";
  before: Identity;
  after: Identity;
  /** Where the branch is put. */
  tip: string;
  /** The commit that was checked out. */
  head: string | null;
}

export async function planRestore(
  repo: Repo,
  session: Session,
  { contents }: TrashEntry,
  input: RestoreInput,
): Promise<RestorePlan> {
  const { commonDir } = repo.here;
  if (session.common_dir !== commonDir) throw retiredElsewhere(repo, session, contents.tip);
  const branch = input.branch === undefined ? session.branch : requireSessionBranchName(input.branch);
  const tip = contents.tip ?? contents.head ?? (await lastCheckedOut(repo, session));
  await requireFreeBranch(repo, session, branch, tip);

  const named = input.worktree === undefined ? undefined : realPath(path.resolve(repo.here.folder, input.worktree));
  const survivor = contents.has_files
    ? undefined
    : ([named ?? session.worktree].find((folder) => linksToSession(folder, commonDir, session)) ??
      findRenamedWorktree(commonDir, session));
  // Whoever took the branch's name has usually taken its folder too.
  const usual =
    branch !== session.branch && entryAt(session.worktree)
      ? path.join(session.worktree_root, slugOf(branch))
      : session.worktree;
  const worktree = survivor ?? (named ? exactPlace(repo, session.repository, session.worktree_root, named) : usual);
  if (!survivor && named) requireSafePlace(repo, session.repository, worktree);
  // An unmounted disk must not pass for an emptied trash.
  if (contents.has_files && !entryAt(session.worktree_root))
    throw new Refusal(
      "MISSING_WORKTREE",
      `The trash of ${session.branch} lies in ${session.worktree_root}, which is gone. Mount it, or make the folder to restore from Git alone`,
      { next: [{ ...restoreAction(session), why: "Try again afterwards" }] },
    );

  const adminNameTaken = entryAt(adminDirOf(commonDir, session.admin_name)) !== undefined;
  return {
    source: survivor ? "reattach" : entryAt(keptWorktree(session)) ? "trash" : "index",
    before: { branch: session.branch, worktree: session.worktree, admin_name: session.admin_name },
    after: {
      branch,
      worktree,
      admin_name: adminNameTaken ? uniqueName(branch, session.session_id) : session.admin_name,
    },
    tip,
    head: contents.head,
  };
}

function retiredElsewhere(repo: Repo, session: Session, tip: string | null): Refusal {
  const startOver = {
    id: "create-session",
    why: "Start a session here from its last commit",
    argv: ["session", "create", "--base", tip ?? session.base_revision],
  };
  const [cause, next] = isCopyOf(repo, session)
    ? ["of which this repository is a copy", startOver]
    : ["from where the repository has been moved", REPAIR];
  return new Refusal(
    "REPOSITORY_MISMATCH",
    `The session on ${session.branch} belongs to ${session.repository}, ${cause}`,
    {
      next: [next],
    },
  );
}

/** For a branch that had been deleted under its worktree. */
async function lastCheckedOut(repo: Repo, session: Session): Promise<string> {
  const last = loggedHeads(keptAdminDir(repo.here.commonDir, session)).at(-1);
  return (last && (await resolveCommit(inRepository(repo), last.sha))) ?? session.base_revision;
}

function retryOf({ session_id }: Session): string[] {
  return ["session", "restore", session_id];
}

/** A branch that was kept, and that has neither moved nor been checked out since, is free. */
async function requireFreeBranch(repo: Repo, session: Session, branch: string, tip: string): Promise<void> {
  const refs = await listRefs(inRepository(repo), [HEADS]);
  const wasKept = branch === session.branch && refs.some(({ name, sha }) => name === HEADS + branch && sha === tip);
  if (wasKept && (await gitDirsOnBranch(repo, repo.here.commonDir, branch)).length === 0) return;
  await requireFreeName(repo.store, branch, [...branchNames(refs), session.target], retryOf(session));
}

/** The last checks, under the store's write lock. */
export async function requireFreeIdentity(
  reader: Reader,
  session: Session,
  { source, after }: RestorePlan,
): Promise<void> {
  await requireFreeName(reader, after.branch, await openBranches(reader), retryOf(session));
  const taken =
    source === "reattach"
      ? await openSessionBy(reader, "worktree", after.worktree)
      : await isPlaceTaken(reader, after.worktree);
  if (taken) throw placeTaken(after.worktree, session.worktree_root, [...retryOf(session), "--branch", after.branch]);
}
