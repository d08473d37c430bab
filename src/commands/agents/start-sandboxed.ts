import type { Context } from "../../contract/context.ts";
import { Refusal } from "../../contract/refusal.ts";
import { linkedGitDir } from "../../git/worktrees.ts";
import { confinementOf } from "../../ownership/confinement.ts";
import type { Session } from "../../ownership/session.ts";
import { INSIDE } from "../../sandbox/mounts.ts";
import type { SandboxOptions } from "../../sandbox/policy.ts";
import type { Ran } from "../../sandbox/run.ts";
import { launchInSession } from "../sandbox/launch.ts";
import type { FoundAgent } from "./find-agent.ts";

/** A client keeps its settings in the shared home, so that one login serves all of the repository's sandboxes. */
export function startSandboxed(
  ctx: Context,
  { session_id }: Pick<Session, "session_id">,
  { argv: [program, ...configured], client }: FoundAgent,
  given: readonly string[],
  options: SandboxOptions,
): Promise<Ran> {
  const args = [...configured, ...given];
  return launchInSession(
    ctx,
    { ...options, session: session_id, tools: [program, ...(options.tools ?? [])] },
    {
      argv: [program, ...(client?.sandbox.flags(args) ?? []), ...args],
      variables: client && { [client.sandbox.settingsVariable]: INSIDE.sharedHome },
      runtime: "compatibility",
    },
  );
}

/** A client runs the hooks that it finds in its worktree, and there a sandbox may have written some. */
export function requireUnconfined({ worktree, branch }: Pick<Session, "worktree" | "branch">, agent: string): void {
  const adminDir = linkedGitDir(worktree);
  if (!adminDir || !confinementOf(adminDir)) return;
  throw new Refusal(
    "SANDBOX_FORBIDDEN",
    `A sandbox has written to ${branch}, so no agent is started there unconfined`,
    {
      next: [
        {
          id: "start-sandboxed",
          why: "Start it in the sandbox",
          argv: ["start", branch, "--agent", agent, "--sandbox"],
        },
      ],
    },
  );
}
