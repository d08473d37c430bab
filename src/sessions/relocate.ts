import path from "node:path";
import { registeredWorktree } from "../git/worktrees.ts";
import { entryAt, isWithin } from "../host/files.ts";
import type { Layout } from "../ownership/layout.ts";
import { linksToSession } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import { logEvent } from "../store/events.ts";
import { relink } from "./relink.ts";
import { trashFolder } from "./trash-entry.ts";

/** Records where a session is now that its repository has moved. Its worktree root may have stayed, moved along, or been renamed to match. */
export async function followMove(repo: Repo, layout: Layout, session: Session): Promise<void> {
  const { commonDir } = repo.here;
  const { repository } = layout;
  const movedAlong = (file: string): string => path.resolve(repository, path.relative(session.repository, file));
  const roots = [session.worktree_root, movedAlong(session.worktree_root), layout.worktreeRoot];
  const inRoot = path.relative(session.worktree_root, session.worktree);
  const places = roots.map((root) => ({
    ...session,
    repository,
    common_dir: commonDir,
    worktree_root: root,
    worktree: isWithin(session.repository, session.worktree) ? movedAlong(session.worktree) : path.join(root, inRoot),
  }));
  const [unmoved = session] = places;
  const repaired = registeredWorktree(adminDirOfSession(commonDir, session));
  if (repaired) places.push({ ...unmoved, worktree: repaired, worktree_root: path.dirname(repaired) });

  const attached =
    session.state === "closed"
      ? undefined
      : places.find(({ worktree }) => linksToSession(worktree, commonDir, session));
  const found =
    attached ??
    places.find((place) => entryAt(trashFolder(place))) ??
    places.find((place) => entryAt(place.worktree_root)) ??
    unmoved;
  if (attached && session.state === "active") await relink(repo, attached);
  await repo.store.write(async (tx) => {
    await updateSession(tx, session, {
      repository,
      common_dir: commonDir,
      worktree: found.worktree,
      worktree_root: found.worktree_root,
      updated_at: session.updated_at,
    });
    await logEvent(tx, session.session_id, "session.relocated", { repository, worktree: found.worktree });
  });
}
