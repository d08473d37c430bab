import fs from "node:fs";
import path from "node:path";
import { gitText } from "../git/run.ts";
import { findProgram, shellLine } from "../host/programs.ts";
import { withPassingFolder } from "../ownership/passing-folder.ts";
import type { Repo } from "../ownership/repo.ts";

export const CONFINED_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push"] as const;

/** In a confined worktree Git is given stand-ins for the user's hooks, which run each of them in a sandbox. Signing and credentials stay on the host. */
export async function withUserHooks<T>(scope: Repo, work: (config: Record<string, string>) => Promise<T>): Promise<T> {
  if (!scope.confined) return work({});
  const real = path.resolve(
    scope.cwd,
    await gitText({ ...scope, confined: false }, ["rev-parse", "--git-path", "hooks"]),
  );
  return withPassingFolder(scope, (folder) => {
    for (const hook of CONFINED_HOOKS.filter((name) => findProgram(scope, path.join(real, name)))) {
      fs.writeFileSync(
        path.join(folder, hook),
        `#!/bin/sh\nexec ${shellLine([...scope.launcher, "session", "run-hook", hook])} -- "$@"\n`,
        { mode: 0o755 },
      );
    }
    return work({ "core.hooksPath": folder });
  });
}
