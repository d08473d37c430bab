import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { enclosingWorktree } from "../git/worktrees.ts";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { openSessionBy } from "../ownership/session-table.ts";
import type { Reader } from "../store/store.ts";
import { firstFree } from "./branch-name.ts";

export const TRASH_FOLDER = ".hedgerow-trash";

/** A branch's name as a folder's. It is also what Git leaves unchanged as an admin folder's name. */
export function slugOf(name: string): string {
  const slug = [...name.replace(/[^\p{L}\p{N}_.-]+/gu, "-").replace(/\.{2,}/g, ".")].slice(0, 56).join("");
  return slug.replace(/^[.-]+|[.-]+$/g, "") || "session";
}

/** A name that no other session has had or will have, so that a restore finds it free. */
export function uniqueName(name: string, id: string): string {
  return `${slugOf(name)}-${id.slice(-8)}`;
}

function invalid(worktree: string, problem: string): Refusal {
  return new Refusal("INVALID_WORKTREE", `A worktree cannot lie at ${worktree}: ${problem}`, {
    details: { worktree },
    next: [{ id: "show-root", why: "See where worktrees go", argv: ["status"] }],
  });
}

/** Resolves an exact `--worktree`, which lies under the root or directly beside the repository. */
export function exactPlace(repo: Repo, repository: string, root: string, typed: string): string {
  const worktree = realPath(path.resolve(repo.here.folder, typed));
  if (worktree === repository)
    throw new Refusal("PROTECTED_WORKTREE", `${worktree} is the main checkout, which no session may own`, {
      next: [DEFAULT_PLACE],
    });
  if (worktree !== root && (isWithin(root, worktree) || path.dirname(worktree) === path.dirname(repository)))
    return worktree;
  throw invalid(worktree, `it must be under ${root} or directly beside the repository`);
}

const DEFAULT_PLACE = { id: "use-default-place", why: "Let Hedgerow choose the place", argv: ["session", "create"] };

/** Refuses a place inside anything that Git or Hedgerow manages. */
export function requireSafePlace(repo: Repo, repository: string, worktree: string): void {
  const { commonDir } = repo.here;
  if (/[\r\n]/.test(worktree)) throw invalid(worktree, "Git cannot record a path with a line break");
  if (isWithin(repository, worktree) || isWithin(commonDir, worktree))
    throw invalid(worktree, "it is inside the repository, where tools would find the main checkout's modules");
  requireOutsideWorktrees(repo, worktree);
  for (let folder = path.dirname(worktree); folder !== path.dirname(folder); folder = path.dirname(folder))
    if (entryAt(folder)?.isFile()) throw invalid(worktree, `${folder} is a file`);
  if (worktree.split(path.sep).includes(TRASH_FOLDER)) throw invalid(worktree, "it is in the trash");
}

/** Retiring the outer worktree would carry the inner one, and its trash, away. */
export function requireOutsideWorktrees(repo: Repo, worktree: string): void {
  const outer = enclosingWorktree(repo.here.commonDir, worktree);
  if (outer) throw invalid(worktree, `it is inside the worktree ${outer}`);
}

export async function isPlaceTaken(reader: Reader, worktree: string): Promise<boolean> {
  return entryAt(worktree) !== undefined || (await openSessionBy(reader, "worktree", worktree)) !== undefined;
}

/** `retry` is the command that would succeed with another `--worktree` under `root`. */
export function placeTaken(worktree: string, root: string, retry: string[]): Refusal {
  const other = firstFree(path.join(root, path.basename(worktree)), (place) => entryAt(place) !== undefined);
  return new Refusal("WORKTREE_ALREADY_EXISTS", `${worktree} is already in use`, {
    details: { worktree },
    next: [{ id: "choose-other-place", why: "Use another folder", argv: [...retry, "--worktree", other] }],
  });
}
