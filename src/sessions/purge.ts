import { deleteRefsUnder } from "../git/refs.ts";
import { removeTree } from "../host/files.ts";
import { sandboxPath } from "../ownership/confinement.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { inRepository, isCopyOf, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import { clearPinLocks } from "./pins.ts";
import { dropSandboxRefs } from "./sandbox-refs.ts";
import { keptAdminDir, pinPrefix, trashFolder } from "./trash-entry.ts";
import { deleteTrashEntry, trashEntryOf } from "./trash-table.ts";

/** Deletes a trash entry for good. Returns false when there was none, or none as old as `retiredBy`. */
export function purge(caller: Repo, selected: Session, retiredBy?: string): Promise<boolean> {
  return withSessionLock(caller, selected, async (repo, session) => {
    const entry = await trashEntryOf(repo.store, session.session_id);
    if (!entry || (retiredBy !== undefined && entry.retired_at > retiredBy)) return false;
    const intent = newIntent(repo, session, "purge", {});
    // The entry goes first, so that a half-deleted one is never restored as if it were whole.
    await repo.store.write(async (tx) => {
      await beginIntent(tx, intent);
      await deleteTrashEntry(tx, session.session_id);
    });
    await finishPurge(underIntent(repo, intent), session, intent);
    return true;
  });
}

export async function finishPurge(repo: Repo, session: Session, intent: Intent): Promise<void> {
  const { commonDir } = repo.here;
  // A copy of a repository does not own the original's trash folder.
  const folders = [
    keptAdminDir(commonDir, session),
    sandboxPath(commonDir, session.session_id),
    ...(isCopyOf(repo, session) ? [] : [trashFolder(session)]),
  ];
  for (const folder of folders) await removeTree(folder);
  await clearPinLocks(repo, session);
  await dropSandboxRefs(repo, session);
  await deleteRefsUnder(inRepository(repo), pinPrefix(session));
  await repo.store.write((tx) => endIntent(tx, intent, "trash.purged"));
}
