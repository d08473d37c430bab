import fs from "node:fs";
import path from "node:path";
import type { Resource } from "../claims/claim.ts";
import { DEFAULT_DISPOSABLE } from "../contract/config.ts";
import { foldersAbove } from "../git/records.ts";
import { entriesOf } from "../host/files.ts";

const UNWATCHED = new Set([".git", ...DEFAULT_DISPOSABLE]);

/** Up to `most` folders of a worktree, the likeliest to be edited first: those of its claims, then the shallowest. */
export function likelyFolders(worktree: string, claims: readonly Resource[], most: number): string[] {
  const found = new Set(["."]);
  const descend = (roots: string[]): void => {
    for (const folder of roots) {
      if (found.add(folder).size >= most) return;
      for (const entry of entriesOf(path.join(worktree, folder)))
        if (entry.isDirectory() && !UNWATCHED.has(entry.name)) roots.push(path.posix.join(folder, entry.name));
    }
  };
  const homes = claims.map(({ resource, kind }) => ({
    kind,
    home:
      kind === "tree" ? resource : path.posix.dirname(kind === "file" ? resource : resource.replace(/[*?].*/s, "*")),
  }));
  for (const { home } of homes) found.add(home);
  // A claimed folder that does not exist yet shows itself in the one above.
  for (const folder of [...found].flatMap(foldersAbove)) found.add(folder);
  descend(homes.flatMap(({ kind, home }) => (kind === "file" ? [] : home)));
  descend(["."]);
  return [...found].slice(0, most).map((folder) => path.join(worktree, folder));
}

/** Reports changes directly in each folder, and returns the way to stop. */
export function watchFolders(folders: Iterable<string>, onChange: (file: string) => void): () => void {
  const watches: fs.FSWatcher[] = [];
  // On Windows, a watched folder cannot be moved into the trash.
  for (const folder of process.platform === "win32" ? [] : folders) {
    try {
      watches.push(fs.watch(folder, (_kind, name) => onChange(path.join(folder, name ?? ""))).on("error", () => {}));
    } catch {
      // It is gone, or the system allows no more watches. The periodic look still covers it.
    }
  }
  return () => {
    for (const watch of watches) watch.close();
  };
}
