import fs from "node:fs";
import path from "node:path";
import { lossyRecords } from "../git/records.ts";
import { git } from "../git/run.ts";
import { linkedGitDir } from "../git/worktrees.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";

/** A submodule and its Git folder name each other by path. This aims both at where their worktree is about to be moved. */
export async function aimSubmodules(repo: Repo, worktree: string, destination: string): Promise<void> {
  const each = ["submodule", "foreach", "--quiet", "--recursive", `printf '%s\\0' "$displaypath"`];
  for (const name of lossyRecords((await git(inWorktree(repo, worktree), each)).stdout)) {
    const [from, to] = [path.join(worktree, name), path.join(destination, name)];
    const gitDir = linkedGitDir(from);
    if (!gitDir) continue;
    await git(inRepository(repo), [
      "config",
      "--file",
      path.join(gitDir, "config"),
      "core.worktree",
      path.relative(gitDir, to),
    ]);
    fs.writeFileSync(path.join(from, ".git"), `gitdir: ${path.relative(to, gitDir)}\n`);
  }
}
