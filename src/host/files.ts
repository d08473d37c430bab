import fs from "node:fs";
import path from "node:path";

const ABSENT = new Set(["ENOENT", "ENOTDIR", "ENAMETOOLONG", "ELOOP"]);

/** Runs a file operation, giving undefined when its path leads nowhere. */
export function ifPresent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (ABSENT.has((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** What lies at a path, without following a link there. */
export function entryAt(file: string): fs.Stats | undefined {
  return ifPresent(() => fs.lstatSync(file, { throwIfNoEntry: false }));
}

export function readText(file: string): string | undefined {
  return entryAt(file)?.isFile() ? ifPresent(() => fs.readFileSync(file, "utf8")) : undefined;
}

export function entriesOf(folder: string): fs.Dirent[] {
  return ifPresent(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Readers see the old content or the new, never a part. Writers that hold no lock each need a `draft` of their own. */
export function replaceFile(file: string, content: string, { flush = false, draft = `${file}.draft` } = {}): void {
  fs.writeFileSync(draft, content, { flush });
  fs.renameSync(draft, file);
}

export function move(from: string, to: string): void {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.renameSync(from, to);
}

export function remove(file: string): void {
  const entry = entryAt(file);
  if (entry?.isDirectory()) fs.rmSync(file, { recursive: true, force: true, maxRetries: 3 });
  else if (entry) ifPresent(() => fs.unlinkSync(file));
}

/** For a folder of the user's, which may be large and may hold read-only folders, as Go's module cache does. */
export async function removeTree(folder: string): Promise<void> {
  const attempt = (): Promise<void> => fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await attempt().catch(() => {
    makeWritable(folder);
    return attempt();
  });
}

function makeWritable(folder: string): void {
  if (!entryAt(folder)?.isDirectory()) return;
  ifPresent(() => fs.chmodSync(folder, 0o700));
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) makeWritable(path.join(folder, entry.name));
}

export function removeIfEmpty(folder: string): boolean {
  try {
    fs.rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

/** True when `from` can be renamed into a folder, which may not exist yet. */
export function canMoveInto(folder: string, from: string): boolean {
  const existing = entryAt(folder);
  if (!existing) return canMoveInto(path.dirname(folder), from);
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return existing.dev === entryAt(from)?.dev;
  } catch {
    return false;
  }
}

/** True for the folder itself too. */
export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** Resolves every link in a path that may not exist yet, dangling links included. */
export function realPath(file: string, linksLeft = 40): string {
  const existing = ifPresent(() => fs.realpathSync.native(file));
  if (existing !== undefined) return existing;
  if (path.dirname(file) === file) return file;
  const parent = realPath(path.dirname(file), linksLeft);
  const joined = path.join(parent, path.basename(file));
  if (linksLeft === 0 || !entryAt(joined)?.isSymbolicLink()) return joined;
  const target = fs.readlinkSync(joined);
  // Joined by hand, because `..` after a link leads from where the link ends.
  return realPath(path.isAbsolute(target) ? target : `${parent}${path.sep}${target}`, linksLeft - 1);
}

/** Git distrusts index entries as new as the index file, so a copy of one must not look newer. */
export function copyWithTimes(from: string, to: string): void {
  const { atime, mtimeMs } = fs.statSync(from);
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(to, atime, Math.floor(mtimeMs) / 1000);
}
