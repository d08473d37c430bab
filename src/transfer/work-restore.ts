import fs from "node:fs";
import path from "node:path";
import { GITLINK_MODE, readIndex, setIndexEntries } from "../git/index-file.ts";
import { foldersAbove, nulSeparated } from "../git/records.ts";
import { type GitScope, git } from "../git/run.ts";
import { ABSENT_MODE } from "../git/trees.ts";
import { entryAt, remove, removeIfEmpty } from "../host/files.ts";
import { notABundle, type Sink } from "./archive-read.ts";
import { type Bundle, fileSink, readMembers } from "./bundle.ts";
import { type SessionManifest, WORKTREE, type Work } from "./manifest.ts";
import { hasRealFolders } from "./work-capture.ts";

async function restoreFiles(scope: GitScope, bundle: Bundle<SessionManifest>): Promise<void> {
  const { deleted, files, links, index } = bundle.manifest.work;
  const worktree = scope.cwd;
  /** A checked-out link may point anywhere, so none is ever followed. */
  const prepared = (name: string): string => {
    if (!hasRealFolders(worktree, name)) throw notABundle(bundle.file, `${name} lies behind a link or a file`);
    fs.mkdirSync(path.dirname(path.join(worktree, name)), { recursive: true });
    return path.join(worktree, name);
  };

  for (const name of [...deleted, ...[...files, ...links].map((entry) => entry.path)]) {
    if (!hasRealFolders(worktree, name)) continue;
    remove(path.join(worktree, name));
    for (const folder of foldersAbove(name)) if (!removeIfEmpty(path.join(worktree, folder))) break;
  }
  const sinks = files.map(({ path: name, mode }): [string, () => Sink] => [
    WORKTREE + name,
    () => fileSink(prepared(name), { mode }),
  ]);
  await readMembers(scope, bundle, new Map(sinks));
  for (const { path: name, target } of links) fs.symlinkSync(Buffer.from(target, "base64"), prepared(name));
  // Git takes a submodule without a folder for a deleted one.
  for (const { path: name, mode } of index)
    if (mode === GITLINK_MODE && !deleted.includes(name) && !entryAt(prepared(name))) fs.mkdirSync(prepared(name));
}

async function restoreIndex(scope: GitScope, work: Work): Promise<void> {
  // Set again, so that Git forgets the size that it checked out, and judges each file by its content.
  const written = new Set(work.files.map((file) => file.path));
  const stale = written.size > 0 ? (await readIndex(scope)).filter((entry) => written.has(entry.path)) : [];
  const removalsFirst = work.index.toSorted((a, b) => Number(b.mode === ABSENT_MODE) - Number(a.mode === ABSENT_MODE));
  await setIndexEntries(
    scope,
    [...stale.map((entry) => ({ ...entry, stage: 0 })), ...removalsFirst].map(
      (entry) => `${entry.mode} ${entry.sha} ${entry.stage}\t${entry.path}`,
    ),
  );
  const marks: [string[], string[]][] = [
    [
      work.intent_to_add,
      ["--literal-pathspecs", "add", "--intent-to-add", "--force", "--pathspec-file-nul", "--pathspec-from-file=-"],
    ],
    [work.skip_worktree, ["update-index", "--skip-worktree", "-z", "--stdin"]],
    [work.assume_unchanged, ["update-index", "--assume-unchanged", "-z", "--stdin"]],
  ];
  for (const [names, args] of marks) if (names.length > 0) await git(scope, args, { input: nulSeparated(names) });
  // So that the first `git status` need not read every file again. It also stores the large files that came as bytes.
  await git(scope, ["update-index", "-q", "--unmerged", "--refresh"], { userCode: true, expect: "any" });
}

/** Gives a fresh checkout of the bundle's HEAD its uncommitted files and its index. */
export async function restoreWork(scope: GitScope, bundle: Bundle<SessionManifest>): Promise<void> {
  await restoreFiles(scope, bundle);
  await restoreIndex(scope, bundle.manifest.work);
}
