import { listIntents } from "../store/intents.ts";
import { ifLockFree, type Lock, withLock } from "../store/lock.ts";
import { type Repo, statePath } from "./repo.ts";
import { reloadSession } from "./select.ts";
import type { Session } from "./session.ts";
import { sessionById } from "./session-table.ts";

export function sessionLock({ here }: Repo, sessionId: string, branch = sessionId): Lock {
  return { file: statePath(here.commonDir, "locks", sessionId), what: `session ${branch}` };
}

/** Runs one of a session's mutations, on the session as it is once every earlier one has ended. */
export function withSessionLock<T>(
  repo: Repo,
  session: Session,
  work: (repo: Repo, session: Session) => Promise<T>,
): Promise<T> {
  return withLock(repo, sessionLock(repo, session.session_id, session.branch), async (locked) => {
    await resumeIntents(locked, session.session_id);
    return work(locked, await reloadSession(repo.store, session));
  });
}

/** An intent under a lock that its owner no longer holds was interrupted. */
async function resumeIntents(repo: Repo, sessionId: string): Promise<void> {
  for (const intent of await listIntents(repo.store, sessionId)) {
    const session = await sessionById(repo.store, sessionId);
    if (session) await repo.resume(repo, session, intent);
  }
}

/** Resumes a session's interrupted work, unless its owner still lives. */
export async function resumeIfInterrupted(repo: Repo, sessionId: string): Promise<void> {
  await ifLockFree(repo, sessionLock(repo, sessionId), (locked) => resumeIntents(locked, sessionId));
}

export async function isInterrupted(repo: Repo, sessionId: string): Promise<boolean> {
  return (
    (await ifLockFree(
      repo,
      sessionLock(repo, sessionId),
      async () => (await listIntents(repo.store, sessionId)).length > 0,
    )) ?? false
  );
}

/** For moments only, and never across a hook, a checkout or the network. */
export function withSharedLock<T>(
  repo: Repo,
  name: "registration" | "git-config",
  work: () => Promise<T> | T,
): Promise<T> {
  return withLock(repo, { file: statePath(repo.here.commonDir, "locks", name), what: name }, async () => work());
}
