import path from "node:path";
import { REPAIR, Refusal } from "../contract/refusal.ts";
import { linkedGitDir } from "../git/worktrees.ts";
import { entryAt, readText } from "../host/files.ts";
import { confinementOf } from "../ownership/confinement.ts";
import { statePath } from "../ownership/repo.ts";

/** A main checkout or linked worktree of a repository in which Hedgerow is in use. */
export interface Checkout {
  root: string;
  gitDir: string;
  commonDir: string;
}

/** The end of an id, which is all that marks a session's worktree when its repository cannot be reached. */
const SESSION_ADMIN_NAME = /-[0-9a-f]{8}([0-9a-f]{4})?$/;

/** Starts no Git, so that an edit which is none of Hedgerow's business costs next to nothing. A submodule counts as part of its parent. */
export function checkoutHolding(file: string): Checkout | undefined {
  for (let root = confinedWorktreeAbove(file) ?? file; ; root = path.dirname(root)) {
    const marker = entryAt(path.join(root, ".git"));
    const gitDir = marker && (linkedGitDir(root) ?? path.join(root, ".git"));
    if (gitDir) {
      const isLinked = path.basename(path.dirname(gitDir)) === "worktrees";
      const commonDir = path.resolve(
        gitDir,
        readText(path.join(gitDir, "commondir"))?.trim() ?? (isLinked ? "../.." : "."),
      );
      if (entryAt(statePath(commonDir, "registry.db"))) return { root, gitDir, commonDir };
      if (isLinked && SESSION_ADMIN_NAME.test(gitDir) && !entryAt(commonDir)) throw lostRepository(root, commonDir);
    }
    if (root === path.dirname(root)) return undefined;
  }
}

/** Looks from the top down, since a sandbox can make any folder in its worktree pass for a repository. */
function confinedWorktreeAbove(file: string): string | undefined {
  const parent = path.dirname(file);
  if (parent === file) return undefined;
  const outer = confinedWorktreeAbove(parent);
  const gitDir = outer ? undefined : linkedGitDir(file);
  return gitDir && confinementOf(gitDir) ? file : outer;
}

function lostRepository(root: string, commonDir: string): Refusal {
  return new Refusal("REPOSITORY_MISMATCH", `The repository of ${root} is no longer at ${commonDir}`, {
    next: [{ ...REPAIR, why: "Run this in the repository, where it is now" }],
  });
}

export function nameIn({ root }: Checkout, file: string): string {
  return path.relative(root, file).replaceAll(path.sep, "/") || ".";
}
