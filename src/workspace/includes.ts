import fs from "node:fs";
import path from "node:path";
import { ignoredAmong } from "../git/ignore.ts";
import { lossyRecords } from "../git/records.ts";
import { git } from "../git/run.ts";
import { entryAt, ifPresent, isWithin, realPath, remove } from "../host/files.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";

const INCLUDE_FILE = ".worktreeinclude";

export function hasIncludes(repository: string): boolean {
  return entryAt(path.join(repository, INCLUDE_FILE)) !== undefined;
}

/**
 * Copies the ignored files that `.worktreeinclude` selects from the main checkout, and returns their names.
 * A file that is already there stays.
 */
export async function copyIncludes(
  repo: Repo,
  repository: string,
  worktree: string,
  disposable: readonly string[],
): Promise<string[]> {
  const file = path.join(repository, INCLUDE_FILE);
  const patterns = ifPresent(() => fs.readFileSync(file, "utf8"));
  if (patterns === undefined || repository === repo.here.commonDir) return [];

  // `.env` is not meant to match a package's own, so a dependency folder is only searched when the file names it.
  const named = new Set(patterns.replace(/^\uFEFF?[#!].*/gm, "").split(/[/\s]+/));
  const unnamed = disposable.filter((name) => !named.has(path.posix.basename(name)));
  const skipped = unnamed.map((name) => `:(exclude,glob)**/${name.replace(/^\.?\/|\/$/g, "")}/**`);
  const main = inWorktree(repo, repository);
  const selected = lossyRecords(
    (await git(main, ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${file}`, "--", ...skipped])).stdout,
  );
  const isReachable = onceEach((folder) => realPath(folder) === folder && entryAt(folder)?.isFile() !== true);
  const candidates = selected.filter(
    (name) => !name.endsWith("/") && isReachable(path.dirname(path.join(worktree, name))),
  );
  // Where the worktree's own rules do not ignore it, a secret would be one `git add` from history.
  const names = await ignoredAmong(inWorktree(repo, worktree), await ignoredAmong(main, candidates));

  return withDraft(worktree, (draft) =>
    names.filter((name) => {
      repo.signal.throwIfAborted();
      return !entryAt(path.join(worktree, name)) && copyEntry(repository, worktree, name, draft);
    }),
  );
}

/** A copy is made under another name first, so that a cut one is never taken for whole. Git must not see that name: it may hold a secret. */
function withDraft<T>(worktree: string, work: (draft: string) => T): T {
  const folder = path.join(worktree, ".hedgerow-copying");
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, ".gitignore"), "*\n");
  try {
    return work(path.join(folder, String(process.pid)));
  } finally {
    remove(folder);
  }
}

function onceEach(test: (key: string) => boolean): (key: string) => boolean {
  const answers = new Map<string, boolean>();
  return (key) => answers.get(key) ?? answers.set(key, test(key)).get(key) === true;
}

function copyEntry(repository: string, worktree: string, name: string, draft: string): boolean {
  const [from, to] = [path.join(repository, name), path.join(worktree, name)];
  const entry = entryAt(from);
  // Through a linked node_modules, tests would run the main checkout's code.
  if (!entry || (entry.isSymbolicLink() && path.basename(name) === "node_modules")) return false;
  makeFolders(repository, worktree, path.dirname(name));
  if (entry.isSymbolicLink()) {
    const destination = path.resolve(path.dirname(from), fs.readlinkSync(from));
    fs.symlinkSync(
      isWithin(repository, destination) ? path.relative(path.dirname(from), destination) || "." : destination,
      to,
    );
  } else {
    fs.copyFileSync(from, draft, fs.constants.COPYFILE_FICLONE);
    fs.renameSync(draft, to);
  }
  return true;
}

function makeFolders(repository: string, worktree: string, folder: string): void {
  if (entryAt(path.join(worktree, folder))) return;
  makeFolders(repository, worktree, path.dirname(folder));
  fs.mkdirSync(path.join(worktree, folder), { mode: fs.statSync(path.join(repository, folder)).mode | 0o700 });
}
