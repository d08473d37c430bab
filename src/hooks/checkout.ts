import path from "node:path";
import { linkedGitDir } from "../git/worktrees.ts";
import { entryAt, readText } from "../host/files.ts";
import { statePath } from "../ownership/repo.ts";

/** A main checkout or linked worktree of a repository in which Hedgerow is in use. */
export interface Checkout {
  root: string;
  gitDir: string;
  commonDir: string;
}

/** Starts no Git, so that an edit which is none of Hedgerow's business costs next to nothing. A submodule counts as part of its parent. */
export function checkoutHolding(file: string): Checkout | undefined {
  for (let root = file; ; root = path.dirname(root)) {
    const marker = entryAt(path.join(root, ".git"));
    const gitDir = marker && (linkedGitDir(root) ?? path.join(root, ".git"));
    if (gitDir) {
      const isLinked = path.basename(path.dirname(gitDir)) === "worktrees";
      const commonDir = path.resolve(
        gitDir,
        readText(path.join(gitDir, "commondir"))?.trim() ?? (isLinked ? "../.." : "."),
      );
      if (entryAt(statePath(commonDir, "registry.db"))) return { root, gitDir, commonDir };
    }
    if (root === path.dirname(root)) return undefined;
  }
}

export function nameIn({ root }: Checkout, file: string): string {
  return path.relative(root, file).replaceAll(path.sep, "/") || ".";
}
