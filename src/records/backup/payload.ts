import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { LIMITS } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import { some } from "../../contract/wording.ts";
import { records as nulRecords } from "../../git/records.ts";
import { git } from "../../git/run.ts";
import { ABSENT_MODE } from "../../git/trees.ts";
import { remove } from "../../host/files.ts";
import { scanSecrets } from "../../secrets/scan.ts";
import { backedFiles } from "./local.ts";
import { type Backup, emptyTree, objectId } from "./store.ts";

interface Blocked {
  path: string;
  cause: "size" | "credential";
  detail: string;
}

/** How the records differ from the last commit. */
export interface Payload {
  /** As `editTree` takes them, removals first. */
  lines: string[];
  /** Every path of the last commit. */
  committed: string[];
  /** An open file with no name that holds the new blobs, as `git fast-import` reads them. */
  blobs: number;
}

/** Each file is read once, so the bytes that are stored are the bytes that were scanned. The store is not written. */
export async function gatherPayload(backup: Backup, blobs: number): Promise<Payload> {
  const committed = await listCommitted(backup);
  const files = backedFiles(backup.records);
  const lines = [...committed].flatMap(([name, { sha }]) => (files.has(name) ? [] : `${ABSENT_MODE} ${sha}\t${name}`));
  const blocked: Blocked[] = [];
  let written = 0;
  for (const [name, { mode, size, read }] of files) {
    const before = committed.get(name);
    const isTooLarge = size > LIMITS.backed_record_bytes;
    const content = isTooLarge && size !== before?.size ? undefined : read();
    const sha = content && objectId(backup, "blob", content);
    if (before && sha === before.sha && mode === before.mode) continue;
    if (isTooLarge)
      blocked.push({ path: name, cause: "size", detail: `${size} bytes, over ${LIMITS.backed_record_bytes}` });
    if (isTooLarge || !content) continue;
    // Without its NULs, UTF-16 reads as the ASCII that every key is written in.
    const text = content.toString().replaceAll("\0", "");
    // If a lone CR ended no line, one marker would exempt a whole file.
    for (const { kind, line } of scanSecrets(text.replace(/\r(?!\n)/g, "\n")))
      blocked.push({ path: name, cause: "credential", detail: `${kind} on line ${line}` });
    if (blocked.length === 0)
      written += fs.writevSync(blobs, [Buffer.from(`blob\ndata ${content.length}\n`), content], written);
    lines.push(`${mode} ${sha}\t${name}`);
    await letOthersRun();
    backup.signal.throwIfAborted();
  }
  if (blocked.length > 0) throw unsafePayload(blocked);
  return { lines, committed: [...committed.keys()], blobs };
}

export async function withNamelessFile<T>(work: (descriptor: number) => Promise<T>): Promise<T> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hedgerow-records-"));
  const descriptor = fs.openSync(path.join(folder, "blobs"), "w+");
  remove(folder);
  try {
    return await work(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

async function listCommitted(backup: Backup): Promise<Map<string, { mode: string; sha: string; size: number }>> {
  const { stdout } = await git(backup, [
    "ls-tree",
    "-r",
    "-z",
    "--long",
    "--full-tree",
    backup.head ?? emptyTree(backup),
  ]);
  return new Map(
    nulRecords(stdout).map((record) => {
      const [mode = "", , sha = "", size] = record.split(/\s+/, 4);
      return [record.slice(record.indexOf("\t") + 1), { mode, sha, size: Number(size) }];
    }),
  );
}

function unsafePayload(blocked: Blocked[]): Refusal {
  const ways = {
    credential: 'Remove each credential, or put "hedgerow-allow-secret: <reason>" on or above its line',
    size: "Move large files under .hedgerow/tmp",
  };
  const listed = some(blocked.map(({ path: name, detail }) => `${name} (${detail})`));
  const advice = [...new Set(blocked.map(({ cause }) => ways[cause]))].join(". ");
  return new Refusal("UNSAFE_PAYLOAD", `Nothing was pushed, because of ${listed}. ${advice}`, {
    details: { blocked },
    next: [{ id: "push-again", why: "Push once that is done", argv: ["records", "push"] }],
  });
}
