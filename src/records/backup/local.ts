import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../contract/refusal.ts";
import { entryAt, ifPresent } from "../../host/files.ts";
import type { Records } from "../folder.ts";
import { isBacked, walk } from "../walk.ts";

export const LINK_MODE = "120000";

/** A record on this machine, as Git would store it. */
export interface LocalFile {
  mode: string;
  size: number;
  /** A link's content is where it points. */
  read(): Buffer | undefined;
}

export function localFile(file: string): LocalFile | undefined {
  const found = entryAt(file);
  if (found?.isSymbolicLink())
    return { mode: LINK_MODE, size: found.size, read: () => ifPresent(() => fs.readlinkSync(file, "buffer")) };
  if (!found?.isFile()) return undefined;
  const mode = found.mode & 0o100 ? "100755" : "100644";
  return { mode, size: found.size, read: () => ifPresent(() => fs.readFileSync(file)) };
}

/** Everything that the backup holds, by its path from `.hedgerow`. */
export function backedFiles({ folder }: Records): Map<string, LocalFile> {
  const files = new Map<string, LocalFile>();
  for (const { name, file, type } of walk(folder, (entry) => !isBacked(entry.name))) {
    if (type.name.toLowerCase() === ".git") throw nestedRepository(path.dirname(file), path.dirname(name));
    if (type.name.includes("\uFFFD") && !entryAt(file))
      throw new Refusal("FILESYSTEM_ERROR", `The name of ${file} is not UTF-8. Rename it`, { details: { path: name } });
    const found = type.isDirectory() ? undefined : localFile(file);
    if (found) files.set(name, found);
  }
  return files;
}

function nestedRepository(folder: string, name: string): Refusal {
  const message = `${folder} is a repository, of which Git would store only a pointer. Move it under .hedgerow/tmp`;
  return new Refusal("NESTED_REPOSITORY", message, {
    details: { path: name },
    next: [{ id: "push-again", why: "Push once it is moved", argv: ["records", "push"] }],
  });
}
