import { asClaimant } from "../../claims/claimant.ts";
import type { Context } from "../../contract/context.ts";
import { locate } from "../../git/locate.ts";
import { isWithin } from "../../host/files.ts";
import { GUARD_CODES, guardSession } from "../../ownership/guard.ts";
import { readConfigFor } from "../../ownership/layout.ts";
import { enterWorktree } from "../../ownership/presence.ts";
import { type Policy, policyOf, type SandboxOptions } from "../../sandbox/policy.ts";
import { SANDBOX_CODES } from "../../sandbox/probe.ts";
import { type Ran, runSandboxed } from "../../sandbox/run.ts";
import type { Job } from "../../sandbox/supervise.ts";
import { sessionVariables } from "../../workspace/user-command.ts";
import { withSession } from "../shared/repository.ts";
import { serveSession } from "./serve.ts";

export const LAUNCH_CODES = [...GUARD_CODES, ...SANDBOX_CODES, "WORKTREE_IN_USE"] as const;

type Details = Pick<Job, "argv" | "capture" | "isShell"> &
  Partial<Pick<Job, "variables">> & {
    /** Applies when neither a flag nor the configuration chooses one. */ runtime?: Policy["runtime"];
    adjust?(policy: Policy): Policy;
  };

/** What `session run`, `session shell` and `start --sandbox` share. The session is guarded as if the caller stood in it. */
export function launchInSession(
  ctx: Context,
  input: SandboxOptions & { session?: string },
  { runtime, adjust, ...job }: Details,
): Promise<Ran> {
  return withSession(ctx, input.session, async (found, selected) => {
    const scope = enterWorktree(found, selected);
    const { folder } = found.here;
    const repo = {
      ...scope,
      here: { ...(await locate(scope)), ...(isWithin(selected.worktree, folder) && { folder }) },
    };
    const session = await guardSession(repo, selected.session_id);
    const config = await readConfigFor(repo, session);
    const policy = policyOf(input, { sandbox: { runtime_policy: runtime, ...config.sandbox } }, ctx.env);
    const variables = { ...job.variables, ...sessionVariables(session) };
    return runSandboxed({ ...repo, cwd: session.worktree }, asClaimant(repo, session, config), {
      ...job,
      policy: adjust?.(policy) ?? policy,
      variables,
      serve: serveSession(ctx, session),
    });
  });
}
