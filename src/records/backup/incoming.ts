import fs from "node:fs";
import path from "node:path";
import { readBlobs } from "../../git/blobs.ts";
import { foldersAbove } from "../../git/records.ts";
import { git } from "../../git/run.ts";
import { ABSENT_MODE, type TreeChange, type TreeEntry } from "../../git/trees.ts";
import { entryAt } from "../../host/files.ts";
import { walk } from "../walk.ts";
import { LINK_MODE, localFile } from "./local.ts";
import { type Backup, objectId } from "./store.ts";

export const ABSENT: TreeEntry = { mode: ABSENT_MODE, sha: "" };

/** One file to write or remove, provided that it is still as it was `before`. */
export interface Step extends TreeChange {
  /** Holds both sides' changes, and so is in no commit. */
  merged?: Buffer;
}

export interface Incoming {
  steps: Step[];
  /** `copy` is where the other side's version would go. It has none if it removed the file. */
  conflicts: { path: string; copy?: Step }[];
}

export function isSame(a: TreeEntry, b: TreeEntry): boolean {
  return a.mode === b.mode && (a.mode === ABSENT_MODE || a.sha === b.sha);
}

/** The file or link that lies where a path needs a folder. */
export function blockerOf({ cwd }: Backup, name: string): string | undefined {
  const folders = foldersAbove(name).slice(0, -1);
  return folders.findLast((folder) => entryAt(path.join(cwd, folder))?.isDirectory() === false);
}

/** What lies behind a link is not a record, and counts as absent. */
export function localEntry(backup: Backup, name: string): TreeEntry {
  const file = blockerOf(backup, name) ? undefined : localFile(path.join(backup.cwd, name));
  const content = file?.read();
  return file && content ? { mode: file.mode, sha: objectId(backup, "blob", content) } : ABSENT;
}

/**
 * Merges the origin's changes with the files as they are. Local edits are never committed for this, since they have
 * not been scanned. Nothing changes outside `scratch`.
 */
export async function planIncoming(
  backup: Backup,
  changes: readonly TreeChange[],
  suffix: string,
  scratch: string,
): Promise<Incoming> {
  const plan: Incoming = { steps: [], conflicts: [] };
  const conflict = (name: string, theirs: TreeEntry, inTheWay = name): void => {
    const copy = { path: inTheWay + suffix + name.slice(inTheWay.length), before: ABSENT, after: theirs };
    plan.conflicts.push({ path: name, copy: theirs.mode === ABSENT_MODE ? undefined : copy });
  };
  const removed = new Set<string>();
  const isRemoval = ({ after }: TreeChange): boolean => after.mode === ABSENT_MODE;
  for (const change of [...changes.filter(isRemoval), ...changes.filter((other) => !isRemoval(other))]) {
    const { path: name, before: base, after: theirs } = change;
    const ours = localEntry(backup, name);
    const inTheWay = isRemoval(change) ? undefined : obstacleTo(backup, name, removed);
    if (inTheWay) conflict(name, theirs, inTheWay);
    else if (isSame(ours, base) || isSame(ours, theirs)) {
      plan.steps.push({ path: name, before: ours, after: theirs });
      if (isRemoval(change)) removed.add(name);
    } else {
      const step = await mergeFile(backup, change, ours, scratch);
      if (step) plan.steps.push(step);
      else conflict(name, theirs);
    }
  }
  return plan;
}

/** A file where a folder must go, or the reverse, that the origin's removals leave. */
function obstacleTo(backup: Backup, name: string, removed: ReadonlySet<string>): string | undefined {
  const blocker = blockerOf(backup, name);
  if (blocker) return removed.has(blocker) ? undefined : blocker;
  const place = path.join(backup.cwd, name);
  const inside = entryAt(place)?.isDirectory() ? [...walk(place)] : [];
  return inside.some((entry) => !entry.type.isDirectory() && !removed.has(`${name}/${entry.name}`)) ? name : undefined;
}

/** Undefined when the two changes do not go together. */
async function mergeFile(
  backup: Backup,
  change: TreeChange,
  ours: TreeEntry,
  scratch: string,
): Promise<Step | undefined> {
  const { path: name, before: base, after: theirs } = change;
  if ([ours, theirs].some(({ mode }) => mode === ABSENT_MODE || mode === LINK_MODE)) return undefined;
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  if (ours.sha === theirs.sha || ours.sha === base.sha)
    return { path: name, before: ours, after: { mode, sha: theirs.sha } };
  if (theirs.sha === base.sha)
    return {
      path: name,
      before: ours,
      after: { mode, sha: ours.sha },
      merged: fs.readFileSync(path.join(backup.cwd, name)),
    };
  if (base.mode === ABSENT_MODE) return undefined;
  await unpackBlobs(backup, [base.sha, theirs.sha], scratch);
  const files = [path.join(backup.cwd, name), path.join(scratch, base.sha), path.join(scratch, theirs.sha)];
  const { status, stdout } = await git(backup, ["merge-file", "--stdout", ...files], { expect: "any" });
  const after = { mode, sha: objectId(backup, "blob", stdout) };
  return status === 0 ? { path: name, before: ours, after, merged: stdout } : undefined;
}

/** Writes each blob to a file named by its id. */
export async function unpackBlobs(backup: Backup, ids: readonly string[], scratch: string): Promise<void> {
  const distinct = [...new Set(ids)];
  await readBlobs(backup, distinct, (index) => {
    const descriptor = fs.openSync(path.join(scratch, distinct[index] ?? ""), "w");
    return { write: (bytes) => fs.writeFileSync(descriptor, bytes), end: () => fs.closeSync(descriptor) };
  });
}
