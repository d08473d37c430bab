import path from "node:path";
import { listIntents } from "../store/intents.ts";
import { ifLockFree, isHeld, type Lock, withLock } from "../store/lock.ts";
import type { Reader } from "../store/store.ts";
import { type Repo, statePath } from "./repo.ts";
import { reloadSession } from "./select.ts";
import { requireHere, type Session } from "./session.ts";
import { sessionById } from "./session-table.ts";

export function namedLock({ here }: Repo, name: string, what = name): Lock {
  return { file: statePath(here.commonDir, "locks", name), what };
}

export function sessionLock(repo: Repo, { session_id, branch }: Session): Lock {
  return namedLock(repo, session_id, `session ${branch}`);
}

/** Runs one of a session's mutations, on the session as it is once every earlier one has ended. */
export async function withSessionLock<S extends Session, T>(
  repo: Repo,
  session: S,
  work: (repo: Repo, session: S) => Promise<T>,
): Promise<T> {
  return withLock(repo, sessionLock(repo, requireHere(session)), async (locked) => {
    await resumeIntents(locked, session.session_id);
    return work(locked, await reloadSession(repo.store, session));
  });
}

/** An intent under a lock that its owner no longer holds was interrupted. */
export async function resumeIntents(repo: Repo, owner: string): Promise<void> {
  for (const intent of await listIntents(repo.store, owner)) {
    const session = await sessionById(repo.store, intent.session_id);
    if (session) await repo.resume(repo, session, intent);
  }
}

/** Resumes the work begun under a lock, unless its process still lives. */
export async function resumeIfInterrupted(repo: Repo, owner: string): Promise<void> {
  await ifLockFree(repo, namedLock(repo, owner), (locked) => resumeIntents(locked, owner));
}

export async function isInterrupted(repo: Repo, owner: string): Promise<boolean> {
  return (
    (await ifLockFree(repo, namedLock(repo, owner), async () => (await listIntents(repo.store, owner)).length > 0)) ??
    false
  );
}

/** For moments only, and never across a hook, a checkout or the network. */
export function withSharedLock<T>(
  repo: Repo,
  name: "registration" | "git-config",
  work: () => Promise<T> | T,
): Promise<T> {
  return withLock(repo, namedLock(repo, name), async () => work());
}

/** Also takes the lock of that name on every other host of a team. The caller holds it on this one. */
export async function acrossHosts<T>(
  repo: Repo,
  { file }: Lock,
  options: { wait: boolean },
  work: (repo: Repo) => Promise<T>,
): Promise<T | undefined> {
  const { team } = repo.store;
  if (!team) return work(repo);
  return team.hold(repo.signal, path.basename(file), options, (lost) =>
    work({ ...repo, signal: AbortSignal.any([repo.signal, lost]) }),
  );
}

/** Holds a single-use lock, by which any host can tell that this process lives. */
export function whileSeenAlive<T>(caller: Repo, lock: Lock, work: (repo: Repo) => Promise<T>): Promise<T> {
  return withLock(caller, lock, (repo) => acrossHosts(repo, lock, { wait: true }, work) as Promise<T>);
}

export async function isAlive(reader: Reader, lock: Lock): Promise<boolean> {
  return isHeld(lock) || reader.isHeldOnAnyHost(path.basename(lock.file));
}
