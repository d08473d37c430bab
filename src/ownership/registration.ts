import fs from "node:fs";
import path from "node:path";
import { addEmptyWorktree, settleWorktree } from "../git/worktrees.ts";
import { entryAt, move, remove, removeIfEmpty } from "../host/files.ts";
import { withSharedLock } from "./locks.ts";
import { inRepository, inWorktree, type Repo } from "./repo.ts";
import { adminDirOfSession, type Session } from "./session.ts";

/** Where a worktree goes, whether a session's or one of Hedgerow's own. */
export type Site = Pick<Session, "repository" | "worktree" | "admin_name">;

/** Git names an admin folder after its worktree, so each is registered here first, under its recorded name. */
function stagingFolder(site: Site): string {
  return path.join(path.dirname(site.worktree), `.hedgerow-${site.admin_name}`, site.admin_name);
}

export function removeStaging(site: Site): void {
  const folder = path.dirname(stagingFolder(site));
  if (entryAt(folder) && !removeIfEmpty(folder)) remove(folder);
}

/** Makes an admin folder and a worktree with no files. Only with `inPlace` may its folder be there already. */
export function registerWorktree(
  repo: Repo,
  site: Site,
  on: { branch: string } | { commit: string },
  { inPlace = false } = {},
): Promise<void> {
  const staging = stagingFolder(site);
  const adminDir = adminDirOfSession(repo.here.commonDir, site);
  // Parallel `worktree add` calls read each other's half-written admin folders.
  return withSharedLock(repo, "registration", async () => {
    removeStaging(site);
    // From the main checkout, whose sparse patterns a new worktree inherits.
    await addEmptyWorktree(
      entryAt(site.repository) ? inWorktree(repo, site.repository) : inRepository(repo),
      staging,
      on,
    );
    if (!inPlace) fs.renameSync(staging, site.worktree);
    removeStaging(site);
    settleWorktree(adminDir, site.worktree);
  });
}

/** Takes an admin folder out of Git's sight in one step. */
export function unregisterWorktree(repo: Repo, site: Site, keepAt: string): Promise<void> {
  const adminDir = adminDirOfSession(repo.here.commonDir, site);
  return withSharedLock(repo, "registration", () => {
    removeStaging(site);
    // Once it is kept, a folder of that name is some newer worktree's.
    if (entryAt(adminDir) && !entryAt(keepAt)) move(adminDir, keepAt);
  });
}
