import path from "node:path";
import { REPAIR, Refusal } from "../contract/refusal.ts";
import { HEADS, listRefs } from "../git/refs.ts";
import { adminDirOf, gitDirsOnBranch } from "../git/worktrees.ts";
import { entryAt, realPath } from "../host/files.ts";
import { findRenamedWorktree, linksToSession } from "../ownership/presence.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { openBranches, openSessionBy } from "../ownership/session-table.ts";
import type { Reader } from "../store/store.ts";
import { branchNames, branchTaken, collides, requireSessionBranchName } from "./branch-name.ts";
import { exactPlace, isPlaceTaken, placeTaken, requireSafePlace, uniqueName } from "./placement.ts";
import { keptWorktree, type TrashEntry } from "./trash-entry.ts";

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
}

export async function planRestore(
  repo: Repo,
  session: Session,
  { contents }: TrashEntry,
  input: RestoreInput,
): Promise<RestorePlan> {
  const { commonDir } = repo.here;
  if (session.common_dir !== commonDir)
    throw new Refusal(
      "REPOSITORY_MISMATCH",
      `The session on ${session.branch} was retired in ${session.repository}; the repository has been moved or copied`,
      { next: [REPAIR] },
    );
  const branch = input.branch === undefined ? session.branch : requireSessionBranchName(input.branch);
  const tip = contents.tip ?? contents.head ?? session.base_revision;
  await requireFreeBranch(repo, session, branch, tip);

  const named = input.worktree === undefined ? undefined : realPath(path.resolve(repo.here.folder, input.worktree));
  const survivor = contents.has_files
    ? undefined
    : ([named ?? session.worktree].find((folder) => linksToSession(folder, commonDir, session)) ??
      findRenamedWorktree(commonDir, session));
  const worktree =
    survivor ?? (named ? exactPlace(repo, session.repository, session.worktree_root, named) : session.worktree);
  if (!survivor && named) requireSafePlace(repo, session.repository, worktree);
  // An unmounted disk must not pass for an emptied trash.
  if (contents.has_files && !entryAt(session.worktree_root))
    throw new Refusal(
      "MISSING_WORKTREE",
      `The trash of ${session.branch} lies in ${session.worktree_root}, which is gone. Mount it, or make the folder to restore from Git alone`,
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
  };
}

function retryOf({ session_id }: Session): string[] {
  return ["session", "restore", session_id];
}

/** A branch that was kept, and that has neither moved nor been checked out since, is free. */
async function requireFreeBranch(repo: Repo, session: Session, branch: string, tip: string): Promise<void> {
  const refs = await listRefs(inRepository(repo), [HEADS]);
  const rival = branchNames(refs).find((existing) => collides(existing, branch));
  if (rival === undefined && branch !== session.target) return;
  const wasKept = rival === session.branch && refs.some(({ name, sha }) => name === HEADS + branch && sha === tip);
  if (wasKept && (await gitDirsOnBranch(repo, repo.here.commonDir, branch)).length === 0) return;
  throw branchTaken(branch, rival ?? branch, await openSessionBy(repo.store, "branch", branch), retryOf(session));
}

/** The last checks, under the store's write lock. */
export async function requireFreeIdentity(
  reader: Reader,
  session: Session,
  { source, after }: RestorePlan,
): Promise<void> {
  const rival = (await openBranches(reader)).find((existing) => collides(existing, after.branch));
  if (rival) throw branchTaken(after.branch, rival, await openSessionBy(reader, "branch", rival), retryOf(session));
  const taken =
    source === "reattach"
      ? await openSessionBy(reader, "worktree", after.worktree)
      : await isPlaceTaken(reader, after.worktree);
  if (taken) throw placeTaken(after.worktree, [...retryOf(session), "--branch", after.branch]);
}
