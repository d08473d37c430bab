import { claimsOf } from "../claims/claim-table.ts";
import { CLIENT_NAMES } from "../clients/events.ts";
import { entryAt } from "../host/files.ts";
import { confinementOf } from "../ownership/confinement.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import type { Records } from "../records/folder.ts";
import { noteOfTask, packTask, type TravellingTask } from "../tasks/travel.ts";
import type { Member } from "./archive-write.ts";
import { type PackedConversation, packConversation } from "./conversation-pack.ts";
import { noteOfSession, packHandoff } from "./handoff.ts";
import { FORMAT, prefixOf, type SessionManifest } from "./manifest.ts";
import { originOf, recordsHeadOf } from "./source.ts";
import { type Captured, captureWork } from "./work-capture.ts";

export interface PackedSession {
  manifest: SessionManifest;
  /** All but the commits. */
  members: Member[];
  captured: Captured;
  warnings: string[];
}

/** The conversations that the hooks or a run have recorded in the session, oldest first. */
async function packConversations(
  repo: Repo,
  { session_id }: Session,
  task: TravellingTask | null,
): Promise<{ packed: PackedConversation[]; warnings: string[] }> {
  const hooked = await repo.store.all<{ client: string; id: string }>(
    "SELECT client, conversation_id AS id FROM agents WHERE session_id = ? AND conversation_id NOT LIKE 'launch-%' ORDER BY started_at",
    session_id,
  );
  const launched = task?.attempts.flatMap(({ conversation }) => conversation ?? []) ?? [];
  const packed: PackedConversation[] = [];
  const warnings: string[] = [];
  for (const [id, client] of new Map([...launched, ...hooked].map((known) => [known.id, known.client]))) {
    const found = await packConversation(
      repo,
      CLIENT_NAMES.filter((name) => name === client),
      id,
    );
    if (found) packed.push(found);
    warnings.push(...(found?.warnings ?? [`The transcript of the conversation ${id} was not found`]));
  }
  return { packed, warnings };
}

/** Lists what travels of a session. It changes nothing. */
export async function packSession(
  repo: Repo,
  records: Records,
  session: Session,
  head: string,
): Promise<PackedSession> {
  const { session_id, branch, label, target, base_revision } = session;
  const task = await packTask(repo.store, session);
  const rotated = task && (await noteOfTask(repo.store, records, task));
  const { members: note, ...handoff } = await packHandoff(
    repo,
    records,
    rotated && entryAt(rotated)?.isFile() ? rotated : noteOfSession(records, session),
  );
  const [captured, { packed, warnings }, claims, origin, records_head] = await Promise.all([
    captureWork(inWorktree(repo, session.worktree), base_revision, head),
    packConversations(repo, session, task),
    claimsOf(repo.store, session_id),
    originOf(repo, records),
    recordsHeadOf(repo, records),
  ]);
  const manifest: SessionManifest = {
    ...{ format: FORMAT, root: records.root, origin, branch, head, records_head, ...handoff },
    session: {
      ...{ session_id, label, target, base_revision },
      confinement: confinementOf(adminDirOfSession(repo.here.commonDir, session)) ?? null,
      claims: claims.map(({ resource, kind, mode }) => ({ resource, kind, mode })),
    },
    work: captured.work,
    task,
    conversations: packed.map(({ entry, home }) => ({ ...entry, sandboxed: home.sandboxed })),
  };
  const transcripts = packed.flatMap(({ entry, members }) =>
    members.map((member) => ({ ...member, name: prefixOf(entry) + member.name })),
  );
  return { manifest, members: [...note, ...captured.members, ...transcripts], captured, warnings };
}
