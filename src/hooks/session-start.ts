import type { AgentEvent } from "../clients/event.ts";
import { recordAgent } from "../ownership/agent-table.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { callingAgent } from "./agent-process.ts";
import { briefing } from "./briefing.ts";

/** Records who works in the session, and returns what to tell them. */
export async function greet(
  { store }: Repo,
  session: Session | undefined,
  client: string,
  { conversation, transcript }: AgentEvent,
): Promise<string> {
  if (session) {
    const agent = {
      session_id: session.session_id,
      client,
      conversation_id: conversation,
      transcript,
      process: await callingAgent(),
    };
    await store.write((tx) => recordAgent(tx, agent));
  }
  return store.read((reader) => briefing(reader, session));
}
