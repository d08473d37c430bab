import path from "node:path";
import { REPAIR, Refusal, RUN_DOCTOR } from "../contract/refusal.ts";
import { linkedGitDir, missingAdminFiles, registeredWorktree } from "../git/worktrees.ts";
import { entriesOf, entryAt } from "../host/files.ts";
import { inWorktree, type Repo } from "./repo.ts";
import { requireActive, SELECTION_CODES } from "./select.ts";
import { adminDirOfSession, otherHost, type Session, sessionDetails } from "./session.ts";

export const PRESENCE_STATES = [
  "healthy",
  "repository-moved",
  "worktree-moved",
  "worktree-missing",
  "worktree-unregistered",
  "worktree-replaced",
  "unknown",
] as const;
export const PRESENCE_CODES = [
  "REPOSITORY_MISMATCH",
  "WORKTREE_MISMATCH",
  "MISSING_WORKTREE",
  "OWNERSHIP_MISMATCH",
] as const;
/** What entering a known session's worktree can raise. */
export const ENTRY_CODES = ["SESSION_NOT_FOUND", "SESSION_NOT_ACTIVE", ...PRESENCE_CODES] as const;
/** The same, for a session that has to be selected first. */
export const WORKTREE_CODES = [...SELECTION_CODES, ...ENTRY_CODES] as const;

/** What the filesystem shows of a session. */
export interface Presence {
  state: (typeof PRESENCE_STATES)[number];
  /** The folder with the session's files, wherever it is. */
  folder: string | undefined;
  /** Its admin folder, whole or torn. */
  adminDir: string | undefined;
}

/** True when a folder's `.git` file names the session's admin folder: here, or at a path where no repository is left. */
export function linksToSession(folder: string, commonDir: string, session: Session): boolean {
  const link = entryAt(folder)?.isDirectory() ? linkedGitDir(folder) : undefined;
  if (link === undefined || path.basename(link) !== session.admin_name) return false;
  return link === adminDirOfSession(commonDir, session) || !entryAt(path.dirname(path.dirname(link)));
}

/** Looks for a worktree that was renamed within its folder. */
export function findRenamedWorktree(commonDir: string, session: Session): string | undefined {
  const parents = new Set([path.dirname(session.worktree), session.worktree_root]);
  const neighbours = [...parents].flatMap((parent) => entriesOf(parent).map(({ name }) => path.join(parent, name)));
  return neighbours.find((folder) => linksToSession(folder, commonDir, session));
}

export function observePresence(commonDir: string, session: Session): Presence {
  if (session.elsewhere) return { state: "unknown", folder: undefined, adminDir: undefined };
  const expectedAdminDir = adminDirOfSession(commonDir, session);
  const adminDir = entryAt(expectedAdminDir) ? expectedAdminDir : undefined;
  const registered = adminDir && registeredWorktree(adminDir);
  const folder = [session.worktree, registered].find(
    (candidate) => candidate && linksToSession(candidate, commonDir, session),
  );

  if (session.common_dir !== commonDir) return { state: "repository-moved", folder, adminDir };
  if (folder && folder !== session.worktree) return { state: "worktree-moved", folder, adminDir };
  if (folder)
    return {
      state:
        registered === folder && missingAdminFiles(expectedAdminDir).length === 0 ? "healthy" : "worktree-unregistered",
      folder,
      adminDir,
    };
  const occupant = entryAt(session.worktree);
  // An empty folder is what an unmounted disk leaves.
  if (!occupant || (occupant.isDirectory() && entriesOf(session.worktree).length === 0))
    return { state: "worktree-missing", folder, adminDir };
  const lostItsLink =
    occupant.isDirectory() && !entryAt(path.join(session.worktree, ".git")) && registered === session.worktree;
  return lostItsLink
    ? { state: "worktree-unregistered", folder: session.worktree, adminDir }
    : { state: "worktree-replaced", folder, adminDir };
}

export function presenceRefusal(session: Session, { state, folder }: Presence): Refusal | undefined {
  const details = { ...sessionDetails(session), physical_state: state };
  const { branch, worktree } = session;
  switch (state) {
    case "healthy":
      return undefined;
    case "unknown":
      return otherHost(session);
    case "repository-moved":
      return new Refusal(
        "REPOSITORY_MISMATCH",
        `The session on ${branch} was made in ${session.repository}; the repository has been moved or copied`,
        { details, next: [REPAIR] },
      );
    case "worktree-moved":
      return new Refusal("WORKTREE_MISMATCH", `The worktree of ${branch} was moved from ${worktree} to ${folder}`, {
        details,
        next: [REPAIR],
      });
    case "worktree-missing":
      return new Refusal("MISSING_WORKTREE", `The worktree of ${branch} is gone from ${worktree}`, {
        details,
        next: [{ ...REPAIR, why: "Reattach it, or check it out again" }],
      });
    case "worktree-unregistered":
      return new Refusal("OWNERSHIP_MISMATCH", `Git no longer knows ${worktree} as the worktree of ${branch}`, {
        details,
        next: [REPAIR],
      });
    case "worktree-replaced":
      return new Refusal("OWNERSHIP_MISMATCH", `${worktree} now holds something other than the worktree of ${branch}`, {
        details,
        next: [RUN_DOCTOR],
      });
  }
}

/** Moves into an active session's worktree, having seen that it is still that session's. */
export function enterWorktree(repo: Repo, session: Session): Repo {
  const refusal = presenceRefusal(requireActive(session), observePresence(repo.here.commonDir, session));
  if (refusal) throw refusal;
  return inWorktree(repo, session.worktree);
}
