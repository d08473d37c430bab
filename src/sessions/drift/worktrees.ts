import fs from "node:fs";
import path from "node:path";
import { HEADS, listRefs } from "../../git/refs.ts";
import { linkedGitDir } from "../../git/worktrees.ts";
import { entriesOf, entryAt, isWithin } from "../../host/files.ts";
import type { Layout } from "../../ownership/layout.ts";
import { withSessionLock } from "../../ownership/locks.ts";
import { findRenamedWorktree, observePresence, presenceRefusal } from "../../ownership/presence.ts";
import { inRepository, type Repo } from "../../ownership/repo.ts";
import { previewAction } from "../../ownership/select.ts";
import { adminDirOfSession, type Session } from "../../ownership/session.ts";
import { openSessionBy, openSessions, updateSession } from "../../ownership/session-table.ts";
import { logEvent } from "../../store/events.ts";
import { checkOutMissingFiles, relink } from "../relink.ts";
import { missingBranch } from "./branch.ts";
import type { Drift } from "./drift.ts";

export async function* strayedWorktrees(repo: Repo): AsyncGenerator<Drift> {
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
        next: { ...previewAction(session), why: "Put the worktree back, or see what discarding it would keep" },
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
