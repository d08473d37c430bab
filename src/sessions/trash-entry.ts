import path from "node:path";
import type { WantedClaim } from "../claims/claim.ts";
import { statePath } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { isDisposable } from "../workspace/disposable.ts";
import { TRASH_FOLDER } from "./placement.ts";

/** What a retired session had. This is a stored format: only add to it. */
export interface TrashContents {
  /** The branch's commit, or null when the branch was already gone. */
  tip: string | null;
  /** The commit that was checked out. */
  head: string | null;
  /** False when the worktree was already gone, or was no longer the session's. */
  has_files: boolean;
  /** The ignored paths. A folder ends in a slash. */
  ignored: string[];
  disposable: readonly string[];
  claims: WantedClaim[];
  /** The disk space that slimming its tracked files freed, once it has run. */
  freed_bytes?: number;
}

export interface TrashEntry {
  session_id: string;
  /** Slimming has run to its end. */
  slimmed: boolean;
  contents: TrashContents;
  retired_at: string;
}

/** The ignored paths that the trash keeps. */
export function keptPaths({ ignored, disposable }: Pick<TrashContents, "ignored" | "disposable">): string[] {
  return ignored.filter((name) => !(name.endsWith("/") && isDisposable(disposable, name)));
}

/** In the session's own worktree root, so that getting there is one rename. */
export function trashFolder(session: Session): string {
  return path.join(session.worktree_root, TRASH_FOLDER, session.session_id);
}

export function keptWorktree(session: Session): string {
  return path.join(trashFolder(session), "worktree");
}

/** Lists the files that slimming may have deleted. It is written before the first one is. */
export function slimList(session: Session): string {
  return path.join(trashFolder(session), "slimmed.json");
}

/** The index, reflog and submodule stores stay on the repository's filesystem, for the same reason. */
export function keptAdminDir(commonDir: string, session: Session): string {
  return statePath(commonDir, "trash", session.session_id);
}

export function pinPrefix({ session_id }: Session): string {
  return `refs/hedgerow/trash/${session_id}/`;
}
