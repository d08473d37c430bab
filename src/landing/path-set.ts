import { foldersAbove } from "../git/records.ts";

/** Tests whether a path collides with any of `paths`: the same one, or one that lies above or below it. */
export function collidesWithAny(paths: Iterable<string>): (name: string) => boolean {
  const files = new Set(paths);
  const folders = new Set([...files].flatMap(foldersAbove));
  return (name) => files.has(name) || folders.has(name) || foldersAbove(name).some((folder) => files.has(folder));
}
