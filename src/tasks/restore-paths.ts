import { type GitScope, git } from "../git/run.ts";

/** Makes the paths as they are in HEAD. */
export async function restorePaths(
  scope: GitScope,
  paths: readonly string[],
  places: ("--staged" | "--worktree")[],
): Promise<void> {
  const args = ["restore", "--source=HEAD", ...places, "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git(scope, ["--literal-pathspecs", ...args], { input: paths.join("\0"), userCode: true });
}
