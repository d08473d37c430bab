import path from "node:path";
import { applyChange, readSettingsText } from "../clients/file-change.ts";
import { linesOf, withParagraph } from "../clients/text-lines.ts";
import { at, type Context } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { locate } from "../git/locate.ts";
import { entryAt, realPath } from "../host/files.ts";
import { findRepository } from "../ownership/layout.ts";
import { type Repo, statePath } from "../ownership/repo.ts";
import { withLock } from "../store/lock.ts";

export const RECORDS_FOLDER = ".hedgerow";

/** Where a project's records are. The folder may not exist yet. */
export interface Records {
  /** The main worktree, the folder of a bare repository, or what `--root` named. */
  root: string;
  folder: string;
  /** Undefined for a root outside any repository. */
  commonDir: string | undefined;
  /** The checkout whose status would show the folder, if any. */
  worktree: string | undefined;
}

function recordsUnder(root: string, commonDir?: string, worktree?: string): Records {
  return { root, folder: path.join(root, RECORDS_FOLDER), commonDir, worktree };
}

/** For a caller that knows the main checkout already, from a layout or a session. */
export function recordsIn({ here }: Repo, repository: string): Records {
  return recordsUnder(repository, here.commonDir, repository === here.commonDir ? undefined : repository);
}

/** Starts no Git in the main checkout, and one elsewhere. */
export async function recordsOf(repo: Repo): Promise<Records> {
  const { gitDir, commonDir, worktree } = repo.here;
  return recordsIn(repo, gitDir === commonDir && worktree ? worktree : (await findRepository(repo)).repository);
}

/** For `--root`, which need not be in a repository. */
export async function recordsAt(ctx: Context, given: string): Promise<Records> {
  const root = realPath(path.resolve(ctx.cwd, given));
  if (!entryAt(root)?.isDirectory()) throw new Refusal("INVALID_ARGUMENT", `--root names no folder: ${root}`);
  const here = await locate(at(ctx, root)).catch((error) => {
    if (error instanceof Refusal && error.code === "NOT_GIT_REPOSITORY") return undefined;
    throw error;
  });
  return recordsUnder(root, here?.commonDir, here?.worktree);
}

/** Keeps the folder out of the project's Git status. Racers all write the same text, so they need no lock. */
export function hideRecords({ folder, commonDir, worktree }: Records): void {
  if (!commonDir || !worktree) return;
  const rule = `/${path.relative(worktree, folder).replace(/[\\*?[]/g, "\\$&")}`;
  const file = path.join(commonDir, "info", "exclude");
  const hides = (text: string): boolean => linesOf(text).some((line) => line.trim() === rule);
  const rewrite = (text: string): string => (hides(text) ? text : withParagraph(text, ["# Hedgerow's records", rule]));
  try {
    if (!hides(readSettingsText(file) ?? "")) applyChange({ file, rewrite }, true);
  } catch (error) {
    // Records can still be read where the Git folder is read-only.
    if (!["EACCES", "EROFS", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** Held for moments by whoever edits or moves records, and never across the network. It does not nest. */
export function withRecordsLock<C extends Context, T>(
  ctx: C,
  records: Records,
  work: (ctx: C) => Promise<T> | T,
): Promise<T> {
  const file = recordsLockFile(records, "records");
  return withLock(ctx, { file, what: "the records" }, async (locked) => work(locked));
}

export function recordsLockFile({ commonDir, folder }: Records, name: string): string {
  return commonDir ? statePath(commonDir, "locks", name) : path.join(folder, "tmp", `${name}.lock`);
}

export function noFolder(tried: string[]): Refusal {
  return new Refusal("NO_FOLDER", `There is no such folder: ${tried.join(", ")}`, {
    details: { tried },
    next: [
      { id: "read-help", why: "See the commands, whose --root names another project", argv: ["records", "--help"] },
    ],
  });
}
