import fs from "node:fs";
import path from "node:path";
import { entriesOf, ifPresent } from "../host/files.ts";

export function isMarkdownName(name: string): boolean {
  return /\.md$/i.test(name);
}

/** A file's name without its folders and `.md`. */
export function stemOf(file: string): string {
  return path.basename(file).replace(/\.md$/i, "");
}

/** Hidden entries are the litter of editors and file managers. A link counts as what it leads to. */
function namesIn(folder: string, kind: "isFile" | "isDirectory"): string[] {
  const target = (entry: fs.Dirent): fs.Dirent | fs.Stats | undefined =>
    entry.isSymbolicLink() ? ifPresent(() => fs.statSync(path.join(folder, entry.name))) : entry;
  return entriesOf(folder)
    .filter((entry) => !entry.name.startsWith(".") && target(entry)?.[kind]())
    .map(({ name }) => name)
    .sort();
}

/** Sorted, and empty when the folder is absent. */
export function markdownNamesIn(folder: string): string[] {
  return namesIn(folder, "isFile").filter(isMarkdownName);
}

export function folderNamesIn(folder: string): string[] {
  return namesIn(folder, "isDirectory");
}

export function isFolder(folder: string): boolean {
  return ifPresent(() => fs.statSync(folder))?.isDirectory() === true;
}
