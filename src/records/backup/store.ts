import fs from "node:fs";
import path from "node:path";
import type { Context } from "../../contract/context.ts";
import { Refusal } from "../../contract/refusal.ts";
import { clearAbandoned, refLockFiles } from "../../git/lock-files.ts";
import { HEADS, resolveCommit, updateRefs } from "../../git/refs.ts";
import { type GitScope, git, gitText } from "../../git/run.ts";
import { readSettings, type Settings } from "../../git/settings.ts";
import { createHash } from "../../host/digest.ts";
import { entryAt, readText, remove } from "../../host/files.ts";
import { withLock } from "../../store/lock.ts";
import { type Records, recordsLockFile } from "../folder.ts";
import { STORE_FOLDER } from "../walk.ts";
import { requirePrivateOrigin } from "./origin.ts";

export const BRANCH = "main";
export const HEAD_REF = HEADS + BRANCH;
const ORIGIN_REF = `refs/remotes/origin/${BRANCH}`;

/** A scope whose Git calls reach the records' own repository, and never the project's. */
export interface StoreScope extends GitScope {
  readonly gitDir: string;
}

export interface Backup extends StoreScope {
  readonly records: Records;
  readonly settings: Settings;
  /** Undefined until the first push or pull. */
  readonly head: string | undefined;
}

export function storeScope(ctx: Context, { folder }: Records): StoreScope {
  const gitDir = path.join(folder, STORE_FOLDER);
  // The user's global hooks were written for projects, so none runs here.
  return { ...ctx, cwd: folder, gitDir, gitEnv: { GIT_WORK_TREE: folder }, confined: true };
}

/** Only a push, a pull and `records init` wait for this lock, so it may be held across the network. */
export function withBackupLock<T>(ctx: Context, records: Records, work: (ctx: Context) => Promise<T>): Promise<T> {
  return withLock(ctx, { file: recordsLockFile(records, "records-backup"), what: "the records' backup" }, work);
}

/** Passes the gates that push and pull share, and clears what a killed one left. */
export async function withBackup<T>(ctx: Context, records: Records, work: (backup: Backup) => Promise<T>): Promise<T> {
  const { gitDir } = storeScope(ctx, records);
  if (!entryAt(path.join(gitDir, "HEAD")))
    throw new Refusal("NO_RECORDS_HISTORY", `There is no ${gitDir}. Set the backup up with records init <url>`, {
      next: [{ id: "records-init", why: "Name a private remote for the records", argv: ["records", "init", "--help"] }],
    });
  return withBackupLock(ctx, records, async (locked) => {
    const scope = storeScope(locked, records);
    await requirePrivateOrigin(scope, records);
    await clearAbandoned(
      [...refLockFiles(gitDir, [HEAD_REF, ORIGIN_REF]), path.join(gitDir, "HEAD.lock")],
      [scope.cwd],
    );
    await adoptSent(scope);
    const [settings, head] = await Promise.all([readSettings(scope), resolveCommit(scope, HEAD_REF)]);
    return work({ ...scope, records, settings, head });
  });
}

/** Names the commit that a push is sending, and its parent. */
export function sentFile({ gitDir }: StoreScope): string {
  return path.join(gitDir, "hedgerow-sent");
}

/** Moves the branch to a commit that the origin has, or after a kill may have. If it has not, the next push sends it. */
export async function adoptSent(store: StoreScope): Promise<void> {
  const [commit, parent] = readText(sentFile(store))?.split(" ") ?? [];
  if (!commit) return;
  const [head = "", isKept] = await Promise.all([resolveCommit(store, HEAD_REF), resolveCommit(store, commit)]);
  if (isKept && head === parent)
    await updateRefs(store, "records push", [{ name: HEAD_REF, from: head || null, to: commit }]);
  remove(sentFile(store));
}

/** The id that Git would give, worked out without storing anything. */
export function objectId({ settings }: Backup, type: "blob" | "tree", content: Buffer): string {
  const hash = createHash(settings.get("extensions.objectformat") === "sha256" ? "sha256" : "sha1");
  return hash.update(`${type} ${content.length}\0`).update(content).digest("hex");
}

export function emptyTree(backup: Backup): string {
  return objectId(backup, "tree", Buffer.alloc(0));
}

/** A machine on which Git has no identity can still back its records up. */
export function commitTree(backup: Backup, tree: string, parents: readonly string[], message: string): Promise<string> {
  const config = {
    "user.name": backup.settings.get("user.name") || "Hedgerow",
    "user.email": backup.settings.get("user.email") || "hedgerow@localhost",
  };
  const args = ["commit-tree", "--no-gpg-sign", "-m", message, ...parents.flatMap((parent) => ["-p", parent]), tree];
  return gitText(backup, args, { config });
}

/** No decision rests on the index. It follows the branch for those who look at the store with Git. */
export async function resetIndex(backup: Backup, commit: string): Promise<void> {
  const draft = path.join(backup.gitDir, "index.draft");
  remove(`${draft}.lock`);
  await git(backup, ["read-tree", commit], { env: { GIT_INDEX_FILE: draft }, config: { "core.splitIndex": "false" } });
  fs.renameSync(draft, path.join(backup.gitDir, "index"));
}
