import fs from "node:fs";
import path from "node:path";
import { addEmptyWorktree, settleWorktree } from "../git/worktrees.ts";
import { entryAt, move, remove } from "../host/files.ts";
import { withSharedLock } from "../ownership/locks.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";

/** Git names an admin folder after its worktree, so each is registered here first, under the name that the session recorded. */
function stagingFolder(session: Session): string {
  return path.join(path.dirname(session.worktree), `.hedgerow-${session.admin_name}`, session.admin_name);
}

export function removeStaging(session: Session): void {
  remove(path.dirname(stagingFolder(session)));
}

/** Gives a session its admin folder and a worktree with no files. Only with `inPlace` may its folder be there already. */
export function registerWorktree(
  repo: Repo,
  session: Session,
  on: { branch: string } | { commit: string } = session,
  { inPlace = false } = {},
): Promise<void> {
  const staging = stagingFolder(session);
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  // Parallel `worktree add` calls read each other's half-written admin folders.
  return withSharedLock(repo, "registration", async () => {
    removeStaging(session);
    // From the main checkout, whose sparse patterns a new worktree inherits.
    await addEmptyWorktree(
      entryAt(session.repository) ? inWorktree(repo, session.repository) : inRepository(repo),
      staging,
      on,
    );
    if (!inPlace) fs.renameSync(staging, session.worktree);
    removeStaging(session);
    settleWorktree(adminDir, session.worktree);
  });
}

/** Takes a session's admin folder out of Git's sight in one step. */
export function unregisterWorktree(repo: Repo, session: Session, keepAt: string): Promise<void> {
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  return withSharedLock(repo, "registration", () => {
    removeStaging(session);
    // Once it is kept, a folder of that name is some newer worktree's.
    if (entryAt(adminDir) && !entryAt(keepAt)) move(adminDir, keepAt);
  });
}
