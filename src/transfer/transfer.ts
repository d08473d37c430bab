import fs from "node:fs";
import path from "node:path";
import { type LoggedFile, saveLog, settleLog, stampOf, type UndoLog } from "../clients/undo-log.ts";
import type { Context } from "../contract/context.ts";
import { enforceLimit } from "../contract/limits.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { entriesOf, entryAt } from "../host/files.ts";
import { transfersFolder } from "../ownership/repo.ts";
import type { Records } from "../records/folder.ts";
import type { Drift } from "../sessions/drift/drift.ts";
import { isHeld, type Lock, withLock } from "../store/lock.ts";

export interface Destination {
  target: string;
  /** The stamp of the file that it may take the place of. Without one, the target must be free. */
  replaces?: string | undefined;
}

/** Puts files in place, all or none, even if the process is killed. */
export interface Transfer {
  /** A private folder that goes with the transfer. */
  scratch: string;
  /** Returns where to write each file. */
  draft(destination: Destination): string;
  /** Makes the folders. Only after this may the drafts be written. */
  begin(): void;
  place(): void;
  /** After this, a kill no longer takes the files back. */
  keep(): void;
}

function folderOf({ commonDir, folder }: Records): string {
  return commonDir ? transfersFolder(commonDir) : path.join(folder, "tmp", "transfers");
}

function lockOf(scratch: string): Lock {
  return { file: `${scratch}.held`, what: "a transfer", singleUse: true };
}

/** The scratch folders of killed transfers. One that ends by itself removes its folder before it frees its lock. */
function findAbandoned(records: Records): string[] {
  return entriesOf(folderOf(records))
    .flatMap((entry) => (entry.isDirectory() ? path.join(folderOf(records), entry.name) : []))
    .filter((scratch) => !isHeld(lockOf(scratch)) && entryAt(scratch));
}

/** Undoes what killed transfers left. */
export function settleAbandoned(records: Records): void {
  for (const scratch of findAbandoned(records)) settleLog(scratch);
}

export function* abandonedTransfers(records: Records): Generator<Drift> {
  for (const scratch of findAbandoned(records))
    yield {
      kind: "interrupted-transfer",
      message: "An export or import was interrupted",
      async fix() {
        const left = settleLog(scratch);
        if (left.length > 0) throw new Refusal("WRITE_FAILED", `Could not remove ${some(left)}`);
      },
    };
}

export function appeared(target: string): Refusal {
  return new Refusal("EXISTS", `${target} appeared or changed meanwhile, and is left as it is`, {
    details: { path: target },
  });
}

/** Outermost first. */
function missingFolders(files: readonly LoggedFile[]): string[] {
  const missing = new Set<string>();
  let bytes = 0;
  for (const { target } of files) {
    for (let up = path.dirname(target); !missing.has(up) && !entryAt(up); up = path.dirname(up)) {
      bytes += up.length;
      enforceLimit("bundle_manifest_bytes", bytes);
      missing.add(up);
    }
  }
  return [...missing].sort();
}

function putInPlace({ target, draft, backup }: LoggedFile, replaces: string | undefined): void {
  if (stampOf(target) !== replaces) throw appeared(target);
  if (backup) {
    fs.linkSync(target, backup);
    fs.renameSync(draft, target);
    return;
  }
  try {
    // Unlike a rename, this cannot overwrite.
    fs.linkSync(draft, target);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (code === "EEXIST") throw appeared(target);
    // A memory stick's filesystem has no links.
    if (!["EPERM", "ENOTSUP"].includes(code)) throw error;
    fs.renameSync(draft, target);
  }
}

function openTransfer(scratch: string): Transfer {
  const log: UndoLog = { folders: [], files: [], done: false };
  const replaced = new Map<string, string | undefined>();
  return {
    scratch,
    draft({ target, replaces }) {
      const draft = path.join(path.dirname(target), `.hedgerow-${path.basename(scratch)}-${log.files.length}`);
      log.files.push({ target, draft, ...(replaces && { backup: `${draft}.old` }) });
      replaced.set(target, replaces);
      return draft;
    },
    begin() {
      log.folders = missingFolders(log.files);
      const both = log.folders.find((folder) => replaced.has(folder));
      if (both) throw new Refusal("WRITE_FAILED", `${both} is needed as both a file and a folder`);
      saveLog(scratch, log);
      for (const folder of log.folders) fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    },
    place() {
      for (const file of log.files) file.stamp = stampOf(file.draft);
      saveLog(scratch, log);
      for (const file of log.files) putInPlace(file, replaced.get(file.target));
    },
    keep: () => saveLog(scratch, { ...log, done: true }),
  };
}

/** If `work` fails, whatever it placed is taken back. */
export function withTransfer<T>(
  ctx: Context,
  records: Records,
  id: string,
  work: (transfer: Transfer) => Promise<T>,
): Promise<T> {
  const scratch = path.join(folderOf(records), id);
  return withLock(ctx, lockOf(scratch), async () => {
    fs.mkdirSync(scratch, { mode: 0o700 });
    const result = await work(openTransfer(scratch)).catch((error) => {
      const { code, message, details, next } = asRefusal(error);
      const left = settleLog(scratch, { evenIfDone: true });
      throw new Refusal(
        code === "FILESYSTEM_ERROR" ? "WRITE_FAILED" : code,
        left.length > 0 ? `${message}. Could not remove ${some(left)}` : message,
        { details: { ...details, not_removed: left }, next },
      );
    });
    settleLog(scratch);
    return result;
  });
}
