import type { Environment } from "../contract/context.ts";
import type { Conversation } from "./attempt.ts";

/** The variable by which each client tells its shell commands which conversation they are in. */
const ID_VARIABLES = { claude: "CLAUDE_CODE_SESSION_ID", codex: "CODEX_THREAD_ID" };
const ALL_VARIABLES = [...Object.values(ID_VARIABLES), "CLAUDECODE", "CLAUDE_PID", "CLAUDE_CODE_MESSAGING_SOCKET"];

export function callingConversation(env: Environment): Conversation | null {
  const [client, variable] = Object.entries(ID_VARIABLES).find(([, name]) => env[name]) ?? [];
  return client && variable ? { client, id: env[variable] ?? "", transcript: null } : null;
}

/** For a worker, which must not take itself for part of its coordinator's conversation. */
export function withoutConversation(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !ALL_VARIABLES.includes(name)));
}
