import path from "node:path";
import { newId } from "../contract/ids.ts";
import { Refusal } from "../contract/refusal.ts";
import { clearAbandoned, refLockFiles, worktreeLockFiles } from "../git/lock-files.ts";
import { HEADS } from "../git/refs.ts";
import { intentMarker } from "../git/run.ts";
import { registeredWorktree } from "../git/worktrees.ts";
import { entryAt, isWithin } from "../host/files.ts";
import { endProcessTrees, listProcesses } from "../host/processes.ts";
import type { Intent } from "../store/intents.ts";
import type { Repo } from "./repo.ts";
import { adminDirOfSession, type Session } from "./session.ts";

const LOCK_TRIES = 3;

/** An intent whose Git calls may lock the session's branch, its worktree, and `refs`. */
export function newIntent<Plan>(
  repo: Repo,
  session: Session,
  kind: Intent["kind"],
  plan: Plan,
  refs: readonly string[] = [],
): Intent<Plan> {
  const { commonDir } = repo.here;
  const files = [
    ...worktreeLockFiles(adminDirOfSession(commonDir, session)),
    ...refLockFiles(commonDir, [HEADS + session.branch, ...refs]),
  ];
  if (kind === "push") files.push(path.join(commonDir, "config.lock"));
  return {
    intent_id: newId(repo),
    session_id: session.session_id,
    owner: session.session_id,
    kind,
    plan,
    lock_files: files.map((file) => path.relative(commonDir, file)),
  };
}

export function underIntent(repo: Repo, intent: Intent): Repo {
  return { ...repo, intentId: intent.intent_id };
}

/** Makes it safe to observe: a Git that outlived its caller can still commit, and a killed one leaves lock files. */
export async function quiesce(repo: Repo, session: Session, intent: Intent): Promise<void> {
  const marker = intentMarker(intent.intent_id);
  await endProcessTrees(
    (await listProcesses()).filter(({ command }) => command.includes(marker)).map(({ pid }) => pid),
  );

  const { commonDir } = repo.here;
  const adminDir = adminDirOfSession(commonDir, session);
  const files = intent.lock_files.map((file) => path.join(commonDir, file));
  await clearAbandoned(
    files.filter((file) => isWithin(adminDir, file)),
    [session.worktree, adminDir],
  );
  const anywhere = [session.worktree, session.worktree_root, session.repository, commonDir];
  const others = files.filter((file) => !isWithin(adminDir, file));
  if (intent.kind !== "land") return clearAbandoned(others, anywhere);

  // A landing locks the target's checkout too, and no session's Git has a part in that one's index.
  const checkoutOf = (file: string): string[] =>
    path.dirname(file) === commonDir ? [session.repository] : [registeredWorktree(path.dirname(file)) ?? commonDir];
  const everywhere = [...anywhere, ...others.filter(isIndexLock).flatMap(checkoutOf)];
  for (const file of others) await clearOrRefuse(file, isIndexLock(file) ? checkoutOf(file) : everywhere);
}

function isIndexLock(file: string): boolean {
  return path.basename(file) === "index.lock";
}

/** Refusing keeps the intent. Once that has ended, nothing would clear the lock, and it would stop every later landing. */
async function clearOrRefuse(file: string, folders: readonly string[]): Promise<void> {
  const seen = entryAt(file)?.ctimeMs;
  for (let tries = 0; seen !== undefined && entryAt(file)?.ctimeMs === seen; tries++) {
    if (tries === LOCK_TRIES)
      throw new Refusal(
        "LOCK_CONTENTION",
        `A Git that is still running may hold ${file}. Try again once it has ended`,
        { details: { file } },
      );
    await clearAbandoned([file], folders);
  }
}
