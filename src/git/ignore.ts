import { lossyRecords, nulSeparated } from "./records.ts";
import { type GitScope, git } from "./run.ts";

/** The paths that are ignored and not tracked. They need not exist. */
export async function ignoredAmong(scope: GitScope, names: readonly string[]): Promise<string[]> {
  if (names.length === 0) return [];
  // The prefix keeps a leading colon from being read as pathspec magic. Git gives up, with 128, at a path inside a submodule.
  const input = nulSeparated(names.map((name) => `./${name}`));
  const { stdout } = await git(scope, ["check-ignore", "-z", "--stdin"], { input, expect: [0, 1, 128] });
  return lossyRecords(stdout).map((name) => name.slice(2));
}
