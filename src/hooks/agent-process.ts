import type { AgentEvent } from "../clients/event.ts";
import { identify, type ProcessIdentity } from "../host/identity.ts";
import { listProcesses } from "../host/processes.ts";
import { recordAgent } from "../ownership/agent-table.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";

/** A shell or launcher that only runs the hook. It ends with the hook, which would make a live session look orphaned. */
const GO_BETWEEN = /^(\S*\/)?(ba|z|da|k|fi)?sh | hook (claude|codex)$/;

async function callingAgent(): Promise<ProcessIdentity | undefined> {
  for (let [parent] = await listProcesses([process.ppid]); parent; [parent] = await listProcesses([parent.parent])) {
    if (!GO_BETWEEN.test(parent.command)) return identify(parent.pid);
  }
  return undefined;
}

/** Records that the client which started this hook works in the session. */
export async function recordCaller(
  { store, sandboxFolder }: Repo,
  { session_id }: Session,
  client: string,
  { conversation, transcript }: AgentEvent,
): Promise<void> {
  // A sandbox's events are answered by its launcher, which lives exactly as long.
  const caller = sandboxFolder ? identify(process.pid) : await callingAgent();
  const agent = { session_id, client, conversation_id: conversation, transcript, process: caller };
  await store.write((tx) => recordAgent(tx, agent));
}
