import { leaseOf } from "../claims/lease-table.ts";
import type { AgentEvent } from "../clients/event.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { recordCaller } from "./agent-process.ts";
import { briefing } from "./briefing.ts";

/** Records who works in the session, and returns what to tell them. */
export async function greet(
  repo: Repo,
  session: Session | undefined,
  client: string,
  event: AgentEvent,
  isCompacted: boolean,
): Promise<string> {
  if (session) await recordCaller(repo, session, client, event);
  const lease = session && (await leaseOf(repo.store, session.session_id));
  const task =
    session &&
    lease &&
    (await (await import("./task-events.ts")).taskBriefing(repo, session, lease, client, event, isCompacted));
  return repo.store.read((reader) => briefing(reader, session, repo.sandboxFolder !== undefined, task));
}
