import path from "node:path";
import { readStatus } from "../git/status.ts";
import { adminDirOf, linkedGitDir, registeredWorktree, settleWorktree } from "../git/worktrees.ts";
import { entryAt, readText } from "../host/files.ts";
import type { Layout } from "../ownership/layout.ts";
import type { Site } from "../ownership/registration.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { isRegistered, scratchRoot } from "./scratch.ts";

/** A spare as its setup left it. */
export interface Readiness {
  state: string;
  /** The files that were copied in. */
  included: string[];
  recipe: string;
}

/** What a worktree made now would be made by. A spare made by another would carry what a new one lacks. */
export function recipeOf({ repository, config, settings }: Layout): string {
  const checkoutSettings = [...settings].filter(([key]) => /^core\.(sparse|autocrlf|eol|symlinks)/.test(key));
  const sparsePatterns = readText(path.join(repository, ".git", "info", "sparse-checkout"));
  return JSON.stringify([repository, config.setup, checkoutSettings, sparsePatterns]);
}

/** All that Git sees of a worktree, down to when each file that is not as committed last changed. */
export async function stateOf(scope: Repo): Promise<string> {
  const { head, branch, changes, ignored } = await readStatus(scope, { ignored: true, lenient: true });
  const loose = [...changes.map((change) => change.path), ...ignored.filter((name) => !name.endsWith("/"))];
  return JSON.stringify([
    head,
    branch,
    changes.map(({ record }) => record),
    ignored,
    loose.map((name) => entryAt(path.join(scope.cwd, name))?.mtimeMs),
  ]);
}

/** False also when Git cannot tell, since one damaged spare must not fail a create. */
export async function isUntouched(repo: Repo, site: Site, { state }: Readiness): Promise<boolean> {
  if (!isRegistered(repo, site)) return false;
  const found = await stateOf(inWorktree(repo, site.worktree)).catch(() => repo.signal.throwIfAborted());
  return found === state;
}

/** Where a spare is now. If the repository has moved, with or without its worktree root, the two are linked again. */
export function followSpare(repo: Repo, layout: Layout, site: Site): Site {
  const adminDir = adminDirOf(repo.here.commonDir, site.admin_name);
  const expected = path.join(scratchRoot(layout), path.basename(site.worktree));
  const worktree = [site.worktree, expected].find((folder) => linkedGitDir(folder));
  if (!worktree) return site;
  const link = linkedGitDir(worktree) ?? adminDir;
  // In a copy of a repository, the link still leads to the original, whose spare it is.
  const isAdrift = link === adminDir ? registeredWorktree(adminDir) !== worktree : !entryAt(link);
  if (isAdrift && entryAt(adminDir)) settleWorktree(adminDir, worktree);
  return { ...site, worktree };
}
