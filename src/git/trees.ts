import { EVERY_PATH } from "./history.ts";
import { setIndexEntries, withScratchIndex } from "./index-file.ts";
import { records } from "./records.ts";
import { type GitScope, git, gitText } from "./run.ts";

export const ABSENT_MODE = "000000";

export interface TreeEntry {
  mode: string;
  sha: string;
}

export interface TreeChange {
  path: string;
  before: TreeEntry;
  after: TreeEntry;
}

export async function diffTrees(scope: GitScope, from: string, to: string): Promise<TreeChange[]> {
  const fields = records(
    (await git(scope, ["diff-tree", "-r", "--raw", "--no-abbrev", ...EVERY_PATH, from, to, "--"])).stdout,
  );
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode = "", newMode = "", oldSha = "", newSha = ""] = (fields[index * 2] ?? "").slice(1).split(" ");
    return {
      path: fields[index * 2 + 1] ?? "",
      before: { mode: oldMode, sha: oldSha },
      after: { mode: newMode, sha: newSha },
    };
  });
}

/** One side of some changes, as `setIndexEntries` takes it. Removals come first, to make room. */
export function indexLines(changes: readonly TreeChange[], side: "before" | "after"): string[] {
  return changes.map((change) => `${change[side].mode} ${change[side].sha}\t${change.path}`).sort();
}

export function treeOf(scope: GitScope, commit: string): Promise<string> {
  return gitText(scope, ["rev-parse", "--verify", `${commit}^{tree}`]);
}

/** A tree with some entries replaced. */
export function editTree(scope: GitScope, tree: string, lines: readonly string[]): Promise<string> {
  return withScratchIndex(undefined, async (env) => {
    await git(scope, ["read-tree", tree], { env });
    await setIndexEntries(scope, lines, env);
    return gitText(scope, ["write-tree"], { env });
  });
}
