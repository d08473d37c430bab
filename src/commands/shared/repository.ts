import { type Claimant, claimantOf } from "../../claims/claimant.ts";
import type { Context } from "../../contract/context.ts";
import { asRefusal } from "../../contract/refusal.ts";
import { type Location, locate } from "../../git/locate.ts";
import { entriesOf, entryAt } from "../../host/files.ts";
import { resumeIfInterrupted } from "../../ownership/locks.ts";
import { type Repo, statePath, transfersFolder } from "../../ownership/repo.ts";
import { selectSession } from "../../ownership/select.ts";
import { requireHere, type Session } from "../../ownership/session.ts";
import { listIntents } from "../../store/intents.ts";
import { openLocalStore, openStore } from "../../store/open.ts";
import { loadSqlite } from "../../store/sqlite.ts";
import type { OpenedStore } from "../../store/store.ts";

export type Work<T> = (repo: Repo, opened: OpenedStore) => Promise<T>;

const resume: Repo["resume"] = async (...args) => (await import("./resume.ts")).resume(...args);

/** Opens the store of a repository that is already located. Only `create` brings one into being. */
export async function withStore<T>(ctx: Context, here: Location, create: boolean, work: Work<T>): Promise<T> {
  return using(ctx, here, await openStore(ctx, statePath(here.commonDir), create), work);
}

/** For joining a team, which moves what the local store holds. */
export async function withLocalStore<T>(ctx: Context, here: Location, work: Work<T>): Promise<T> {
  return using(ctx, here, await openLocalStore(ctx, statePath(here.commonDir), true), work);
}

async function using<T>(ctx: Context, here: Location, opened: OpenedStore, work: Work<T>): Promise<T> {
  try {
    return await work({ ...ctx, here, store: opened.store, resume }, opened);
  } finally {
    opened.store.close();
  }
}

/** For the commands that must change nothing, or that report interrupted work themselves. */
export async function withRepoAsItIs<T>(ctx: Context, work: Work<T>): Promise<T> {
  const [here] = await Promise.all([locate(ctx), Promise.resolve().then(loadSqlite)]);
  return withStore(ctx, here, false, work);
}

/** Opens the repository, first finishing or undoing whatever a dead process left half done. */
export function withRepo<T>(ctx: Context, work: Work<T>): Promise<T> {
  return withRepoAsItIs(ctx, async (repo, opened) => {
    // Resuming takes Git's locks in a worktree where an agent may be at work.
    if (!ctx.watcher) await resumeAll(repo);
    return work(repo, opened);
  });
}

async function resumeAll(repo: Repo): Promise<void> {
  // One session's trouble must not stop the others' commands. `doctor` reports it.
  const tell =
    (kind: string) =>
    (error: unknown): void =>
      repo.progress(`Could not resume an interrupted ${kind}: ${asRefusal(error).message}`);
  const intents = await listIntents(repo.store);
  for (const { owner, kind } of intents) await resumeIfInterrupted(repo, owner).catch(tell(kind));

  const transfers = transfersFolder(repo.here.commonDir);
  // A session's import is a create, whose undoing needs the transfer's log.
  if (!entryAt(transfers) || intents.some(({ kind }) => kind === "create")) return;
  if (entriesOf(transfers).some((entry) => entry.isDirectory()))
    await (await import("./resume.ts")).settleTransfers(repo).catch(tell("transfer"));
}

/** For a command that may be the repository's first write, once its input has passed. */
export function withStoreMade<T>(
  repo: Repo,
  { foundVersion }: OpenedStore,
  work: (repo: Repo) => Promise<T>,
): Promise<T> {
  return foundVersion === 0 ? withStore(repo, repo.here, true, work) : work(repo);
}

export function withClaimant<T>(
  ctx: Context,
  selector: string | undefined,
  work: (repo: Repo, claimant: Claimant) => Promise<T>,
): Promise<T> {
  return withAnySession(ctx, selector, async (repo, session) => work(repo, await claimantOf(repo, session)));
}

export function withSession<T>(
  ctx: Context,
  selector: string | undefined,
  work: (repo: Repo, session: Session) => Promise<T>,
): Promise<T> {
  return withAnySession(ctx, selector, (repo, session) => work(repo, requireHere(session)));
}

/** For a command that needs only the store, and so works on another host's session too. */
export function withAnySession<T>(
  ctx: Context,
  selector: string | undefined,
  work: (repo: Repo, session: Session) => Promise<T>,
): Promise<T> {
  return withRepo(ctx, async (repo) => work(repo, await selectSession(repo, selector)));
}
