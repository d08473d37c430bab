import { lossyRecords } from "./records.ts";
import { type GitScope, git, gitText } from "./run.ts";

export interface ConflictStage {
  mode: string;
  sha: string;
  /** 1 is the base, 2 ours and 3 theirs. */
  stage: number;
  path: string;
}

export interface Merge {
  /** With conflict markers, where there are conflicts. */
  tree: string;
  clean: boolean;
  conflicts: string[];
  stages: ConflictStage[];
}

const MERGE_TREE = ["merge-tree", "--write-tree", "-z", "--no-messages", "--allow-unrelated-histories"];
const USAGE_ERROR = 129;

/** Merges two commits without touching any index or worktree. */
export async function mergeInMemory(
  scope: GitScope,
  ours: string,
  theirs: string,
  config?: Record<string, string>,
): Promise<Merge> {
  const { stdout, status } = await git(scope, [...MERGE_TREE, ours, theirs], { expect: [0, 1], config });
  const [tree = "", ...entries] = lossyRecords(stdout);
  const stages = entries.map((entry) => {
    const [mode = "", sha = "", stage] = entry.split(/[ \t]/, 3);
    return { mode, sha, stage: Number(stage), path: entry.slice(entry.indexOf("\t") + 1) };
  });
  return { tree, clean: status === 0, conflicts: [...new Set(stages.map(({ path }) => path))], stages };
}

/** The conflicts of each pair of commits, from one Git process. */
export async function conflictsOfEach(
  scope: GitScope,
  pairs: readonly (readonly [string, string])[],
): Promise<string[][]> {
  const input = pairs.map((pair) => `${pair.join(" ")}\n`).join("");
  const { stdout, status } = await git(scope, [...MERGE_TREE, "--name-only", "--stdin"], {
    input,
    expect: [0, USAGE_ERROR],
  });
  // Each answer is a status, a tree, the names and an empty record.
  if (status === 0)
    return stdout
      .toString()
      .split("\0\0", pairs.length)
      .map((answer) => answer.split("\0").slice(2));

  // Git 2.38 has no --stdin.
  const found = [];
  for (const pair of pairs) found.push((await mergeInMemory(scope, ...pair)).conflicts);
  return found;
}

/** Git moves a file that meets a folder aside, as `<path>~<commit>`. These are the paths that the two sides know. */
export function conflictedPaths(conflicts: readonly string[]): string[] {
  return [...new Set(conflicts.map((name) => name.replace(/~[0-9a-f]{40,64}$/, "")))];
}

const NOBODY = {
  GIT_AUTHOR_NAME: "Hedgerow",
  GIT_AUTHOR_EMAIL: "",
  GIT_AUTHOR_DATE: undefined,
  GIT_COMMITTER_NAME: "Hedgerow",
  GIT_COMMITTER_EMAIL: "",
  GIT_COMMITTER_DATE: undefined,
};

/** A commit that exists only to be merged in memory. No ref ever holds it. */
export function scratchCommit(scope: GitScope, tree: string, parents: readonly string[]): Promise<string> {
  return gitText(
    scope,
    ["commit-tree", "--no-gpg-sign", "-m", "scratch", ...parents.flatMap((parent) => ["-p", parent]), tree],
    { env: NOBODY },
  );
}
