import path from "node:path";
import { findHiddenEdits, GITLINK_MODE, readUnwatchedEntries } from "../git/index-file.ts";
import { sortedPaths } from "../git/records.ts";
import { type Change, readStatus } from "../git/status.ts";
import { ABSENT_MODE, type TreeChange } from "../git/trees.ts";
import { entriesOf, entryAt } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { collidesWithAny } from "./path-set.ts";

export interface Obstacles {
  /** Uncommitted changes on or around the paths that would change. */
  changed: Change[];
  /** What Git would overwrite without a word: ignored files, and edits hidden from its status. */
  unseen: string[];
}

/** What stands in the way of making `changes` in the checkout that `scope` is in. */
export async function findObstacles(scope: Repo, changes: readonly TreeChange[]): Promise<Obstacles> {
  const collides = collidesWithAny(changes.map((change) => change.path));
  const [status, unwatched] = await Promise.all([
    readStatus(scope, { committable: true, lenient: true }),
    readUnwatchedEntries(scope),
  ]);
  // Only a submodule's pointer moves, so its own checkout, which lags after each such move, is never in the way.
  const pointers = new Set(
    changes
      .filter(({ before, after }) => before.mode === GITLINK_MODE && after.mode === GITLINK_MODE)
      .map((change) => change.path),
  );
  const changed = status.changes.filter(
    (change) => collides(change.path) && (change.staged || !pointers.has(change.path)),
  );
  const hidden = await findHiddenEdits(
    scope,
    unwatched.filter((entry) => collides(entry.path)),
  );

  const accounted = sameFileAsAny(
    scope.cwd,
    [...changes.filter(({ before }) => before.mode !== ABSENT_MODE), ...changed].map((change) => change.path),
  );
  const ignored = changes
    .filter(({ after }) => after.mode !== ABSENT_MODE)
    .flatMap((change) => occupants(scope.cwd, change, accounted));
  return { changed, unseen: sortedPaths([...hidden, ...ignored]) };
}

/** The files that lie where a path has to go, other than the accounted ones. */
function occupants(
  root: string,
  { path: name, before, after }: TreeChange,
  accounted: (name: string) => boolean,
): string[] {
  const replacesSubmodule = before.mode === GITLINK_MODE && after.mode !== GITLINK_MODE;
  if (before.mode !== ABSENT_MODE && !replacesSubmodule) return [];
  const segments = name.split("/");
  for (let depth = 1; depth <= segments.length; depth++) {
    const start = segments.slice(0, depth).join("/");
    const entry = entryAt(path.join(root, start));
    if (!entry) return [];
    if (!entry.isDirectory()) return accounted(start) ? [] : [start];
  }
  const filesIn = (folder: string): string[] =>
    entriesOf(path.join(root, folder)).flatMap((entry) =>
      entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
    );
  return after.mode === GITLINK_MODE ? [] : filesIn(name).filter((file) => !accounted(file));
}

/** Where the filesystem folds case, a file that is renamed to `README` is found there already as `Readme`. */
function sameFileAsAny(root: string, names: readonly string[]): (name: string) => boolean {
  const exact = new Set(names);
  const folded = new Map(names.map((name) => [name.toLowerCase(), name]));
  const inode = (name: string): number | undefined => entryAt(path.join(root, name))?.ino;
  return (name) => {
    const twin = folded.get(name.toLowerCase());
    return exact.has(name) || (twin !== undefined && inode(twin) === inode(name));
  };
}
