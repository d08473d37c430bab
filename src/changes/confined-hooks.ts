import fs from "node:fs";
import path from "node:path";
import { newId } from "../contract/ids.ts";
import { gitText } from "../git/run.ts";
import { remove } from "../host/files.ts";
import { findProgram, shellLine } from "../host/programs.ts";
import { sandboxPath } from "../ownership/confinement.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";

export const CONFINED_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push"] as const;

/** In a confined worktree Git is given stand-ins for the user's hooks, which run each of them in a sandbox. Signing and credentials stay on the host. */
export async function withUserHooks<T>(
  scope: Repo,
  session: Session,
  work: (config: Record<string, string>) => Promise<T>,
): Promise<T> {
  if (!scope.confined) return work({});
  const real = path.resolve(
    scope.cwd,
    await gitText({ ...scope, confined: false }, ["rev-parse", "--git-path", "hooks"]),
  );
  const folder = sandboxPath(scope.here.commonDir, session.session_id, newId(scope));
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    for (const hook of CONFINED_HOOKS.filter((name) => findProgram(scope, path.join(real, name)))) {
      fs.writeFileSync(
        path.join(folder, hook),
        `#!/bin/sh\nexec ${shellLine([...scope.launcher, "session", "run-hook", hook])} -- "$@"\n`,
        { mode: 0o755 },
      );
    }
    return await work({ "core.hooksPath": folder });
  } finally {
    remove(folder);
  }
}
