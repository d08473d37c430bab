import type { Context } from "../../contract/context.ts";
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
