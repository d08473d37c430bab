import fs from "node:fs";
import path from "node:path";
import type { NextAction } from "../contract/refusal.ts";
import { isAbandoned, refLockFiles, worktreeLockFiles } from "../git/lock-files.ts";
import { HEADS, listRefs, resolveCommit, updateRefs } from "../git/refs.ts";
import {
  branchOfGitDir,
  linkedGitDir,
  listAdminDirs,
  missingAdminFiles,
  registeredWorktree,
} from "../git/worktrees.ts";
import { entriesOf, entryAt, isWithin, move, readText, remove, replaceFile } from "../host/files.ts";
import type { Layout } from "../ownership/layout.ts";
import { isInterrupted, resumeIfInterrupted, withSessionLock, withSharedLock } from "../ownership/locks.ts";
import { findRenamedWorktree, observePresence, presenceRefusal } from "../ownership/presence.ts";
import { inRepository, type Repo, statePath } from "../ownership/repo.ts";
import { inspectAction } from "../ownership/select.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { openSessionBy, openSessions, sessionsRecordedElsewhere, updateSession } from "../ownership/session-table.ts";
import { logEvent } from "../store/events.ts";
import { listIntents } from "../store/intents.ts";
import { checkOutMissingFiles, relink } from "./relink.ts";
import { followMove } from "./relocate.ts";

/** A difference between the store and Git. */
export interface Drift {
  kind: string;
  message: string;
  session_id?: string;
  /** Only where a repair loses nothing. */
  fix?(): Promise<void>;
  next?: NextAction;
}

/** In the order in which they have to be repaired: each check assumes that the earlier ones pass. */
export const DRIFT_CHECKS: Record<string, (repo: Repo, layout: Layout) => AsyncGenerator<Drift>> = {
  location: movedRepository,
  operations: interruptedOperations,
  locks: abandonedLocks,
  registrations: tornAdminFolders,
  worktrees: strayedWorktrees,
};

async function* movedRepository(repo: Repo, layout: Layout): AsyncGenerator<Drift> {
  for (const session of await sessionsRecordedElsewhere(repo.store, repo.here.commonDir)) {
    const { session_id, branch } = session;
    const copied = entryAt(statePath(session.common_dir, "registry.db")) !== undefined;
    if (!copied) {
      yield {
        kind: "repository-moved",
        session_id,
        message: `${branch} is recorded in ${session.repository}, where the repository no longer is`,
        fix: () => followMove(repo, layout, session),
      };
    } else if (session.state !== "closed") {
      const next = {
        id: "discard-session",
        why: "Forget it in this copy; the original's worktree is not touched",
        argv: ["session", "discard", session_id],
        destructive: true,
      };
      yield {
        kind: "repository-copied",
        session_id,
        message: `${branch} belongs to ${session.repository}, of which this repository is a copy`,
        next,
      };
    }
  }
}

async function* interruptedOperations(repo: Repo): AsyncGenerator<Drift> {
  for (const { session_id, kind } of await listIntents(repo.store)) {
    if (await isInterrupted(repo, session_id))
      yield {
        kind: "interrupted",
        session_id,
        message: `A ${kind} was interrupted`,
        fix: () => resumeIfInterrupted(repo, session_id),
      };
  }
}

async function* abandonedLocks(repo: Repo, { repository, worktreeRoot }: Layout): AsyncGenerator<Drift> {
  const { commonDir } = repo.here;
  const sessions = await openSessions(repo.store);
  const everywhere = [
    repository,
    commonDir,
    worktreeRoot,
    ...listAdminDirs(commonDir).flatMap((adminDir) => registeredWorktree(adminDir) ?? []),
  ];
  const groups = [
    {
      files: [
        path.join(commonDir, "index.lock"),
        ...refLockFiles(
          commonDir,
          sessions.map(({ branch }) => HEADS + branch),
        ),
      ],
      folders: everywhere,
    },
    ...sessions.map((session) => ({
      files: worktreeLockFiles(adminDirOfSession(commonDir, session)),
      folders: [session.worktree, commonDir],
    })),
  ];
  for (const { files, folders } of groups) {
    for (const file of files) {
      if (await isAbandoned(file, folders))
        yield {
          kind: "abandoned-lock",
          message: `${file} was left by a Git that no longer runs`,
          fix: async () => remove(file),
        };
    }
  }
}

/** One torn folder makes `git worktree` fail for the whole repository. A session's own is mended with its worktree. */
async function* tornAdminFolders(repo: Repo): AsyncGenerator<Drift> {
  const { commonDir } = repo.here;
  for (const adminDir of listAdminDirs(commonDir)) {
    const missing = missingAdminFiles(adminDir);
    if (missing.length === 0 || (await openSessionBy(repo.store, "admin_name", path.basename(adminDir)))) continue;
    const mend = (): void => {
      if (missing.join() === "commondir") replaceFile(path.join(adminDir, "commondir"), "../..\n");
      else move(adminDir, statePath(commonDir, "torn", `${path.basename(adminDir)}-${repo.now().getTime()}`));
    };
    yield {
      kind: "torn-admin-folder",
      message: `${adminDir} lacks ${missing.join(" and ")}`,
      fix: () => withSharedLock(repo, "registration", mend),
    };
  }
}

async function* strayedWorktrees(repo: Repo): AsyncGenerator<Drift> {
  const { commonDir } = repo.here;
  const branches = new Set((await listRefs(inRepository(repo), [HEADS])).map(({ name }) => name));
  for (const session of (await openSessions(repo.store)).filter(({ state }) => state === "active")) {
    const { session_id, branch } = session;
    const presence = observePresence(commonDir, session);
    const adminDir = adminDirOfSession(commonDir, session);
    if (!branches.has(HEADS + branch)) yield await missingBranch(repo, session, adminDir);
    const refusal = presenceRefusal(session, presence);
    if (!refusal || presence.state === "repository-moved") continue;

    const folder = presence.folder ?? findRenamedWorktree(commonDir, session);
    const drift = { kind: presence.state, session_id, message: refusal.message };
    // Where the root itself is gone, a disk may only be unmounted.
    const canCheckOut =
      presence.state === "worktree-missing" && !entryAt(session.worktree) && entryAt(path.dirname(session.worktree));
    if (folder) yield { ...drift, fix: () => reattach(repo, session, folder) };
    else if (canCheckOut) yield { ...drift, fix: () => reattach(repo, session, undefined) };
    else
      yield {
        ...drift,
        next: {
          id: "preview-discard",
          why: "Put the worktree back, or see what discarding the session would keep",
          argv: ["session", "discard", session_id, "--preview"],
        },
      };
  }
}

function reattach(caller: Repo, selected: Session, folder: string | undefined): Promise<void> {
  return withSessionLock(caller, selected, async (repo, session) => {
    const worktree = folder ?? session.worktree;
    fs.mkdirSync(worktree, { recursive: true });
    await relink(repo, { ...session, worktree });
    if (!folder) await checkOutMissingFiles(repo, session);
    await repo.store.write(async (tx) => {
      await updateSession(tx, session, { worktree });
      await logEvent(tx, session.session_id, "session.reattached", { worktree });
    });
  });
}

/** A renamed branch is followed, and a deleted one comes back at the last commit that its worktree was on. */
async function missingBranch(repo: Repo, session: Session, adminDir: string): Promise<Drift> {
  const { session_id, branch } = session;
  const drift = { kind: "branch-missing", session_id, message: `The branch ${branch} was deleted or renamed` };
  const current = await branchOfGitDir(repo, adminDir);
  if (current === branch) {
    const last = readText(path.join(adminDir, "logs", "HEAD"))
      ?.match(/^\w+ \w+/gm)
      ?.flatMap((line) => line.split(" "))
      .findLast((sha) => /[^0]/.test(sha));
    const to = (await resolveCommit(inRepository(repo), last ?? session.base_revision)) ?? session.base_revision;
    return {
      ...drift,
      fix: () => updateRefs(inRepository(repo), "hedgerow: repair", [{ name: HEADS + branch, from: null, to }]),
    };
  }
  if (!current || current === session.target || (await openSessionBy(repo.store, "branch", current)))
    return { ...drift, next: inspectAction(session) };
  const follow = (): Promise<void> =>
    repo.store.write(async (tx) => {
      await updateSession(tx, session, { branch: current });
      await logEvent(tx, session_id, "session.renamed", { from: branch, to: current });
    });
  return { ...drift, fix: follow };
}

/** Worktrees in Hedgerow's own root that no session owns. They are reported, and never touched. */
export async function* unownedWorktrees(repo: Repo, { worktreeRoot }: Layout): AsyncGenerator<Drift> {
  const { commonDir } = repo.here;
  for (const { name } of entriesOf(worktreeRoot)) {
    const folder = path.join(worktreeRoot, name);
    const link = linkedGitDir(folder);
    if (!link || !isWithin(commonDir, link) || (await openSessionBy(repo.store, "admin_name", path.basename(link))))
      continue;
    const next = entryAt(link)
      ? { id: "adopt-worktree", why: "Make it a session", argv: ["session", "create", "--adopt", "--worktree", folder] }
      : { id: "list-trash", why: "Find its session, and restore that to reattach it", argv: ["trash", "list"] };
    yield { kind: "unowned-worktree", message: `${folder} is a worktree that no session owns`, next };
  }
}
