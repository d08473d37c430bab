import path from "node:path";
import type { Location } from "../git/locate.ts";
import type { GitScope } from "../git/run.ts";
import { linkedGitDir } from "../git/worktrees.ts";
import { entryAt, isWithin } from "../host/files.ts";
import type { Intent } from "../store/intents.ts";
import type { Store } from "../store/store.ts";
import { confinementOf } from "./confinement.ts";
import type { Session } from "./session.ts";

/** A context inside a repository. */
export interface Repo extends GitScope {
  /** Where the command was started. */
  readonly here: Location;
  readonly store: Store;
  /** Finishes or undoes an interrupted operation. The caller holds the session's lock. */
  resume(repo: Repo, session: Session, intent: Intent): Promise<void>;
}

/** A path in Hedgerow's own folder, which all worktrees share. */
export function statePath(commonDir: string, ...parts: string[]): string {
  return path.join(commonDir, "hedgerow", ...parts);
}

/** Holds a scratch folder for each running transfer, with its log. An import's is named after its session. */
export function transfersFolder(commonDir: string): string {
  return statePath(commonDir, "transfers");
}

/** True when the session was made in another repository that still exists, and false when that one only moved here. */
export function isCopyOf({ here }: Repo, { common_dir }: Session): boolean {
  return common_dir !== here.commonDir && entryAt(statePath(common_dir, "registry.db")) !== undefined;
}

/** For Git calls on refs and objects. They keep working when the caller's own worktree goes. */
export function inRepository(repo: Repo, gitDir = repo.here.commonDir): Repo {
  return { ...repo, cwd: repo.here.commonDir, gitDir };
}

export function inWorktree(repo: Repo, worktree: string): Repo {
  const link = linkedGitDir(worktree);
  const confined =
    (repo.confined === true && isWithin(repo.cwd, worktree)) ||
    (link !== undefined && confinementOf(link) !== undefined);
  return { ...repo, cwd: worktree, gitDir: undefined, confined };
}
