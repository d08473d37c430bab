import fs from "node:fs";
import path from "node:path";
import { asRefusal } from "../contract/refusal.ts";
import { readBlobs } from "../git/blobs.ts";
import { lossyRecords } from "../git/records.ts";
import { git } from "../git/run.ts";
import { createHash, hashFile } from "../host/digest.ts";
import { entriesOf, entryAt, readText, remove, removeIfEmpty, removeTree, replaceFile } from "../host/files.ts";
import { strangersIn } from "../host/processes.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { namedSession } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { logEvent } from "../store/events.ts";
import { isDisposable } from "../workspace/disposable.ts";
import { findRepositories } from "./nested.ts";
import { keptWorktree, slimList, type TrashContents } from "./trash-entry.ts";
import { markSlimmed, trashEntryOf } from "./trash-table.ts";

type SlimmedFile = [path: string, blob: string, mode: number];

interface Surplus {
  files: SlimmedFile[];
  /** The disk space that the files take. */
  bytes: number;
  folders: string[];
}

function readSlimList(session: Session): SlimmedFile[] {
  return JSON.parse(readText(slimList(session)) ?? "[]");
}

/** Deletes from the trash what can be had again. Returns false when there was nothing to do yet. The caller holds the session's lock. */
export async function slim(repo: Repo, session: Session): Promise<boolean> {
  const root = keptWorktree(session);
  const entry = await trashEntryOf(repo.store, session.session_id);
  // A process that followed its folder into the trash may still write there.
  if (!entry || entry.slimmed || session.common_dir !== repo.here.commonDir || (await strangersIn(root)).length > 0)
    return false;

  const { files, bytes, folders } = await findSurplus(repo, root, entry.contents);
  if (files.length > 0)
    replaceFile(slimList(session), JSON.stringify([...readSlimList(session), ...files]), { flush: true });
  for (const [name] of files) fs.unlinkSync(path.join(root, name));
  removeEmptied(root, files, path.join(root, path.relative(session.worktree, repo.here.folder)));
  for (const folder of folders) await removeTree(path.join(root, folder));
  await repo.store.write(async (tx) => {
    await markSlimmed(tx, session.session_id, { ...entry.contents, freed_bytes: bytes });
    await logEvent(tx, session.session_id, "trash.slimmed", { files: files.length, disposable: folders });
  });
  return true;
}

/** Refilling makes folders with the usual mode, so one with a mode of its own stays. So does the one that the caller stands in. */
function removeEmptied(root: string, files: readonly SlimmedFile[], standing: string): void {
  const usual = entryAt(root)?.mode;
  for (const parent of new Set(files.map(([name]) => path.dirname(path.join(root, name))))) {
    let folder = parent;
    while (folder !== root && folder !== standing && entryAt(folder)?.mode === usual && removeIfEmpty(folder))
      folder = path.dirname(folder);
  }
}

/** Returns the ids of those that were slimmed. Slimming only saves space, so one that fails does not stop the rest. */
export async function slimEach(repo: Repo, sessionIds: readonly string[]): Promise<string[]> {
  const slimmed: string[] = [];
  for (const id of sessionIds) {
    try {
      if (await withSessionLock(repo, await namedSession(repo.store, id), slim)) slimmed.push(id);
    } catch (error) {
      repo.signal.throwIfAborted();
      repo.progress(`${id} was not slimmed: ${asRefusal(error).message}`);
    }
  }
  return slimmed;
}

/** Compares bytes, not Git's verdict: a file that a filter makes look clean can hold more than its blob. */
async function findSurplus(repo: Repo, root: string, { head, ignored, disposable }: TrashContents): Promise<Surplus> {
  const listing = head
    ? lossyRecords((await git(inRepository(repo), ["ls-tree", "-r", "-z", "--full-tree", head])).stdout)
    : [];
  const blobs = new Map(
    listing
      .filter((line) => line.startsWith("100"))
      .map((line) => [line.slice(line.indexOf("\t") + 1), line.slice(12, line.indexOf("\t"))]),
  );
  const ignoredFolders = new Set(ignored);
  const surplus: Surplus = { files: [], bytes: 0, folders: [] };

  const visit = async (folder: string, inIgnored: boolean): Promise<void> => {
    const entries = entriesOf(path.join(root, folder));
    if (folder !== "" && entries.some(({ name }) => name === ".git")) return;
    for (const entry of entries) {
      repo.signal.throwIfAborted();
      const name = folder + entry.name;
      const blob = entry.isFile() ? blobs.get(name) : undefined;
      const stats = blob ? entryAt(path.join(root, name)) : undefined;
      if (blob && stats && (await blobIdOf(path.join(root, name), stats.size, blob.length)) === blob) {
        surplus.files.push([name, blob, stats.mode & 0o7777]);
        surplus.bytes += Math.max(stats.size, stats.blocks * 512);
      }
      if (!entry.isDirectory()) continue;
      const isIgnored = inIgnored || ignoredFolders.has(`${name}/`);
      if (isIgnored && isDisposable(disposable, name) && findRepositories(root, name).length === 0)
        surplus.folders.push(name);
      else await visit(`${name}/`, isIgnored);
    }
  };
  await visit("", false);
  return surplus;
}

function blobIdOf(file: string, size: number, idLength: number): Promise<string> {
  return hashFile(file, createHash(idLength === 40 ? "sha1" : "sha256").update(`blob ${size}\0`));
}

/** Writes back, byte for byte, the files that slimming deleted. It can be repeated from any point. */
export async function refill(repo: Repo, session: Session): Promise<void> {
  const root = keptWorktree(session);
  const missing = [...new Map(readSlimList(session).map((file) => [file[0], file])).values()].filter(
    ([name]) => !entryAt(path.join(root, name)),
  );
  const draft = `${slimList(session)}.blob`;
  await readBlobs(
    inRepository(repo),
    missing.map(([, blob]) => blob),
    (index) => {
      const [name = "", , mode = 0o644] = missing[index] ?? [];
      remove(draft);
      const descriptor = fs.openSync(draft, "w");
      return {
        write: (bytes) => fs.writeFileSync(descriptor, bytes),
        end: () => {
          fs.fchmodSync(descriptor, mode);
          fs.closeSync(descriptor);
          fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
          fs.renameSync(draft, path.join(root, name));
        },
      };
    },
  );
  remove(slimList(session));
}
