import path from "node:path";
import { threadName } from "../clients/codex-threads.ts";
import type { Description } from "../clients/conversations.ts";
import type { ClientName } from "../clients/events.ts";
import { lengthOfWholeLines } from "../clients/lines-from-end.ts";
import { newestFirst } from "../clients/transcripts.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Member } from "./archive-write.ts";
import { type Home, liveIds, ownHome, requireInside, sandboxHome } from "./homes.ts";
import type { ConversationEntry } from "./manifest.ts";

export interface PackedConversation {
  home: Home;
  transcript: string;
  entry: ConversationEntry & Description & { live: boolean };
  members: Member[];
  warnings: string[];
}

/** The sandboxes' home comes last, since a sandbox could write a transcript of any id there. */
function findCopies(repo: Repo, clients: readonly ClientName[], id: string): Map<string, Home> {
  const within = (homes: Home[]): Map<string, Home> =>
    new Map(
      homes.flatMap((home) => home.client.conversations.findAll(home.folder, id).map((file) => [file, home] as const)),
    );
  const own = within(clients.map((name) => ownHome(repo, name)));
  return own.size > 0 ? own : within(clients.map((name) => sandboxHome(repo, name, repo.here.commonDir)));
}

/** Lists what travels of a conversation. Undefined when none of the clients has it. */
export async function packConversation(
  repo: Repo,
  clients: readonly ClientName[],
  id: string,
): Promise<PackedConversation | undefined> {
  const found = findCopies(repo, clients, id);
  const [transcript = ""] = newestFirst([...found.keys()]);
  const home = found.get(transcript);
  if (!home) return undefined;

  const { name, conversations } = home.client;
  // Measured first, so that whatever these lines refer to already exists when the companions are listed.
  const size = await lengthOfWholeLines(transcript);
  const [description, companions, running] = await Promise.all([
    conversations.describe(transcript),
    conversations.companions(home.folder, transcript),
    liveIds(home),
  ]);
  const members = [
    { name: `${id}.jsonl`, file: transcript, size },
    ...companions.files.map((companion) => ({ ...companion, name: `${id}/${companion.name}` })),
  ];
  for (const { file } of members) requireInside(home, file);
  const live = running.has(id);
  const title = name === "codex" ? ((await threadName(home.folder, id)) ?? null) : description.title;
  return {
    home,
    transcript,
    entry: { conversation_id: id, client: name, file_name: path.basename(transcript), ...description, title, live },
    members,
    warnings: [
      ...(found.size > 1 ? [`There are ${found.size} transcripts of ${id}. The newest was taken: ${transcript}`] : []),
      ...(live ? [`${id} is still running. What it does from now on is not in the bundle`] : []),
      ...companions.warnings,
    ],
  };
}
