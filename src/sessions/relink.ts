import fs from "node:fs";
import path from "node:path";
import { GITLINK_MODE, readUnwatchedEntries } from "../git/index-file.ts";
import { clearAbandoned } from "../git/lock-files.ts";
import { git } from "../git/run.ts";
import { linkedGitDir, missingAdminFiles, settleWorktree } from "../git/worktrees.ts";
import { entryAt, readText, replaceFile } from "../host/files.ts";
import { withSharedLock } from "../ownership/locks.ts";
import { registerWorktree, removeStaging } from "../ownership/registration.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";

/**
 * Makes Git know the folder at `session.worktree` as the session's worktree again, changing none of its files.
 * Without an index to keep, it gets one from `staged`.
 */
export async function relink(repo: Repo, session: Session, staged = "HEAD"): Promise<void> {
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  const scope = inWorktree(repo, session.worktree);
  if (entryAt(adminDir)) await withSharedLock(repo, "registration", () => mendAdminDir(adminDir, session));
  else await registerWorktree(repo, session, session, { inPlace: true });
  if (!entryAt(path.join(adminDir, "index"))) await git(scope, ["read-tree", staged]);
  await relinkSubmodules(scope, adminDir);
}

function mendAdminDir(adminDir: string, session: Session): void {
  const missing = missingAdminFiles(adminDir);
  if (missing.includes("HEAD")) replaceFile(path.join(adminDir, "HEAD"), `ref: refs/heads/${session.branch}\n`);
  if (missing.includes("commondir")) replaceFile(path.join(adminDir, "commondir"), "../..\n");
  settleWorktree(adminDir, session.worktree);
  removeStaging(session);
}

/** A submodule and its store name each other by relative paths, which a move breaks. */
async function relinkSubmodules(scope: Repo, gitDir: string): Promise<void> {
  if (!entryAt(path.join(gitDir, "modules"))) return;
  // An index that was unreadable before must not stop the rest from coming back.
  const entries = await readUnwatchedEntries(scope).catch(() => []);
  for (const entry of entries.filter(({ mode }) => mode === GITLINK_MODE)) {
    const folder = path.join(scope.cwd, entry.path);
    const link = readText(path.join(folder, ".git"))?.trimEnd() ?? "";
    const stores = [...link.matchAll(/\/modules\//g)].map(({ index }) => path.join(gitDir, link.slice(index)));
    const store = stores.find((candidate) => entryAt(path.join(candidate, "HEAD")));
    if (!store) continue;
    if (linkedGitDir(folder) !== store)
      fs.writeFileSync(path.join(folder, ".git"), `gitdir: ${path.relative(folder, store)}\n`);
    await clearAbandoned([path.join(store, "config.lock")], [folder, store]);
    await git(inRepository(scope), [
      "config",
      "--file",
      path.join(store, "config"),
      "core.worktree",
      path.relative(store, folder),
    ]);
    await relinkSubmodules(inWorktree(scope, folder), store);
  }
}

/** Fills a worktree that was gone from its index, so that staged work comes back too. No file is overwritten. */
export async function checkOutMissingFiles(repo: Repo, session: Session): Promise<void> {
  await git(inWorktree(repo, session.worktree), ["checkout-index", "--all", "--quiet", "--index"], {
    userCode: true,
    expect: [0, 1, 128],
  });
}
