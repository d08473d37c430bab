import fs from "node:fs";
import { deleteRefsUnder } from "../git/refs.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import { keptAdminDir, pinPrefix, trashFolder } from "./trash-entry.ts";
import { deleteTrashEntry, trashEntryOf } from "./trash-table.ts";

/** Deletes a trash entry for good. Returns false when there was none. */
export function purge(caller: Repo, selected: Session): Promise<boolean> {
  return withSessionLock(caller, selected, async (repo, session) => {
    if (!(await trashEntryOf(repo.store, session.session_id))) return false;
    const intent = newIntent(repo, session, "purge", {}, [`${pinPrefix(session)}head`, `${pinPrefix(session)}index`]);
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
    ...(session.common_dir === commonDir ? [trashFolder(session)] : []),
  ];
  for (const folder of folders) await fs.promises.rm(folder, { recursive: true, force: true });
  await deleteRefsUnder(inRepository(repo), pinPrefix(session));
  await repo.store.write((tx) => endIntent(tx, intent, "trash.purged"));
}
