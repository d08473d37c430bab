import path from "node:path";
import type { Config } from "../contract/config.ts";
import type { Environment } from "../contract/context.ts";
import { redact } from "../git/environment.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { runToEnd } from "./attach.ts";
import { writable } from "./binds.ts";
import { exportObjects } from "./export.ts";
import { requireSameSubmodules, setIndex } from "./host-index.ts";
import { withOneOffSandbox } from "./one-off.ts";
import { activityStamp } from "./private-git.ts";

const MESSAGE_INSIDE = "/run/hedgerow/COMMIT_EDITMSG";
const RUN_HOOK = 'hook=$(git rev-parse --git-path "hooks/$0") || exit; exec "$hook" "$@"';

/** Runs one of the user's hooks in a sandbox, for a commit or push that Git is making on the host. What it stages is brought out. */
export function runHookConfined(
  repo: Repo,
  session: Session,
  job: { hook: string; args: readonly string[]; config: Config; variables: Environment },
): Promise<number> {
  const { worktree, admin_name, branch } = session;
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  const index = path.resolve(worktree, repo.env.GIT_INDEX_FILE ?? path.join(adminDir, "index"));
  const message = path.join(adminDir, "COMMIT_EDITMSG");
  // A push hook is given the remote's URL, which may hold a password.
  const args = job.args.map((arg) => (path.resolve(worktree, arg) === message ? MESSAGE_INSIDE : redact(arg)));
  const mounts = args.includes(MESSAGE_INSIDE) ? writable(message, MESSAGE_INSIDE) : [];

  return withOneOffSandbox(repo, { ...job, session, worktree, index, mounts }, async (prepared, runFolder, head) => {
    const before = activityStamp(runFolder, admin_name, branch);
    const { exit_code } = await runToEnd(repo, { ...prepared, argv: ["sh", "-c", RUN_HOOK, job.hook, ...args] }, {});
    if (exit_code !== 0 || job.hook !== "pre-commit" || activityStamp(runFolder, admin_name, branch) === before)
      return exit_code;
    const { indexTree } = await exportObjects(repo, prepared, runFolder, branch, head);
    const scope = { ...inWorktree(repo, worktree), gitEnv: { GIT_INDEX_FILE: index } };
    if (indexTree) await requireSameSubmodules(scope, [indexTree]).then(() => setIndex(scope, indexTree));
    return 0;
  });
}
