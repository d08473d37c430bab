import fs from "node:fs";
import path from "node:path";
import type { Context } from "../../contract/context.ts";
import { Refusal } from "../../contract/refusal.ts";
import { redact } from "../../git/environment.ts";
import { clearAbandoned } from "../../git/lock-files.ts";
import { git, gitText } from "../../git/run.ts";
import { entryAt, remove } from "../../host/files.ts";
import { DRAFT_SUFFIX } from "../../markdown/edit.ts";
import type { Records } from "../folder.ts";
import { isLocalPath, requirePrivateOrigin } from "./origin.ts";
import { BRANCH, storeScope, withBackupLock } from "./store.ts";

export interface Initialised {
  store: string;
  remote: string;
  /** The origin that this replaced. */
  previous: string | null;
  warnings: string[];
}

/** Makes the store if there is none, and sets its origin. It does not reach the network. */
export async function initBackup(ctx: Context, records: Records, given: string): Promise<Initialised> {
  if (/^-|[\r\n]/.test(given) || given.trim() === "")
    throw new Refusal("INVALID_ARGUMENT", `"${redact(given)}" is no URL or path`);
  const url = isLocalPath(given) ? path.resolve(ctx.cwd, given) : given;
  fs.mkdirSync(records.folder, { recursive: true });
  return withBackupLock(ctx, records, async (locked) => {
    const store = storeScope(locked, records);
    if (!entryAt(path.join(store.gitDir, "HEAD"))) await createStore({ ...locked, cwd: records.folder }, store.gitDir);
    await clearAbandoned([path.join(store.gitDir, "config.lock")], [records.folder]);
    const previous = await gitText(store, ["config", "--local", "remote.origin.url"], { expect: [0, 1] });
    await git(store, ["config", "--replace-all", "remote.origin.url", url]);
    await git(store, ["config", "--replace-all", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"]);
    const warnings = ["The remote must be private: records hold plans and notes, and history keeps all that is pushed"];
    await requirePrivateOrigin(store, records).catch((error) => {
      if (!(error instanceof Refusal && error.code.startsWith("REMOTE_"))) throw error;
      warnings.push(`Push and pull will refuse. ${error.message}`);
    });
    return {
      store: store.gitDir,
      remote: redact(url),
      previous: previous && previous !== url ? redact(previous) : null,
      warnings,
    };
  });
}

/** Built under another name, so that a store that exists is whole. */
async function createStore(ctx: Context, gitDir: string): Promise<void> {
  const draft = gitDir + DRAFT_SUFFIX;
  remove(draft);
  await git(ctx, ["init", "--quiet", "--bare", "--template=", `--initial-branch=${BRANCH}`, draft]);
  fs.renameSync(draft, gitDir);
}
