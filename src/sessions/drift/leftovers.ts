import path from "node:path";
import { RUN_DOCTOR } from "../../contract/refusal.ts";
import { isAbandoned, refLockFiles, worktreeLockFiles } from "../../git/lock-files.ts";
import { HEADS } from "../../git/refs.ts";
import { listAdminDirs, missingAdminFiles, registeredWorktree } from "../../git/worktrees.ts";
import { entryAt, move, remove, replaceFile } from "../../host/files.ts";
import type { Layout } from "../../ownership/layout.ts";
import { isInterrupted, resumeIfInterrupted, withSharedLock } from "../../ownership/locks.ts";
import { type Repo, statePath } from "../../ownership/repo.ts";
import { adminDirOfSession } from "../../ownership/session.ts";
import { openSessionBy, openSessions } from "../../ownership/session-table.ts";
import { listIntents } from "../../store/intents.ts";
import type { Drift } from "./drift.ts";

export async function* interruptedOperations(repo: Repo): AsyncGenerator<Drift> {
  for (const { session_id, owner, kind } of await listIntents(repo.store)) {
    if (await isInterrupted(repo, owner))
      yield {
        kind: "interrupted",
        session_id,
        message: `A ${kind} was interrupted`,
        fix: () => resumeIfInterrupted(repo, owner),
      };
  }
}

export async function* abandonedLocks(repo: Repo, { repository, worktreeRoot }: Layout): AsyncGenerator<Drift> {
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
        ...["index.lock", "HEAD.lock", "config.lock"].map((file) => path.join(commonDir, file)),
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
export async function* tornAdminFolders(repo: Repo): AsyncGenerator<Drift> {
  const { commonDir } = repo.here;
  for (const adminDir of listAdminDirs(commonDir)) {
    const missing = missingAdminFiles(adminDir);
    if (missing.length === 0 || (await openSessionBy(repo.store, "admin_name", path.basename(adminDir)))) continue;
    const drift = { kind: "torn-admin-folder", message: `${adminDir} lacks ${missing.join(" and ")}` };
    const mend = (): void => {
      if (missing.includes("commondir")) replaceFile(path.join(adminDir, "commondir"), "../..\n");
      if (missingAdminFiles(adminDir).length > 0)
        move(adminDir, statePath(commonDir, "torn", `${path.basename(adminDir)}-${repo.now().getTime()}`));
    };
    // One with an index has a worktree somewhere, which may still be in use.
    if (missing.join() === "commondir" || !entryAt(path.join(adminDir, "index")))
      yield { ...drift, fix: () => withSharedLock(repo, "registration", mend) };
    else
      yield {
        ...drift,
        message: `${drift.message}. Run \`git worktree repair\` in its worktree, or \`git worktree prune\` if that is gone`,
        next: { ...RUN_DOCTOR, why: "Look again afterwards" },
      };
  }
}
