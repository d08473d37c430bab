import fs from "node:fs";
import path from "node:path";
import type { Config } from "../contract/config.ts";
import { uninterruptible } from "../contract/context.ts";
import { pathsBetween } from "../git/history.ts";
import { type Change, readStatus } from "../git/status.ts";
import { createHash, hashFile } from "../host/digest.ts";
import { entryAt, remove } from "../host/files.ts";
import { readTarget } from "../landing/target.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { setUp } from "../workspace/setup.ts";
import { restorePaths } from "./restore-paths.ts";
import { remember, taskRecord } from "./task-table.ts";

// `setup` may write files that Git does not ignore, as `npm install` does to a lock file.
// For as long as they stay as it left them, they are neither the worker's work nor its strays.

async function digestOf({ worktree }: Session, name: string): Promise<string> {
  const file = path.join(worktree, name);
  const entry = entryAt(file);
  if (entry?.isFile()) return `${entry.mode} ${await hashFile(file, createHash("sha256"))}`;
  return entry?.isSymbolicLink() ? `link ${fs.readlinkSync(file)}` : String(entry?.mode);
}

async function changesIn(repo: Repo, session: Session): Promise<Change[]> {
  return (await readStatus(enterWorktree(repo, session), { committable: true })).changes;
}

/** Runs `setup`, and records what it changed. In a worktree that is not `isNew`, earlier changes may be someone's work. */
export async function setUpTask(
  repo: Repo,
  task: string,
  session: Session,
  config: Config,
  isNew: boolean,
): Promise<string[]> {
  const { worker } = await byAuthor(repo, task, session, isNew ? [] : await changesIn(repo, session));
  const earlier = new Set(worker.map((change) => change.path));
  const output: [string, string][] = [];
  try {
    await setUp(repo, session, config);
  } finally {
    const settled = uninterruptible(repo);
    for (const { path: name, repository } of await changesIn(settled, session))
      if (!repository && !earlier.has(name)) output.push([name, await digestOf(session, name)]);
    if (output.length > 0)
      await remember(settled.store, task, ({ setup_output = [] }) => ({
        setup_output: [...new Map([...setup_output, ...output])],
      }));
  }
  return output.map(([name]) => name);
}

/** Sorts a worktree's changes by who made them. */
export async function byAuthor(
  repo: Repo,
  task: string,
  session: Session,
  changes: readonly Change[],
): Promise<Record<"setup" | "worker", Change[]>> {
  const output = new Map(changes.length > 0 ? (await taskRecord(repo.store, task)).memory.setup_output : []);
  const sorted: Record<"setup" | "worker", Change[]> = { setup: [], worker: [] };
  for (const change of changes) {
    const isAsLeft = output.has(change.path) && output.get(change.path) === (await digestOf(session, change.path));
    sorted[isAsLeft ? "setup" : "worker"].push(change);
  }
  return sorted;
}

/**
 * Landing and closing need a clean worktree, and `setup` can make these files again.
 * For a sync, only those go that the target has another version of.
 */
export async function clearSetupOutput(
  repo: Repo,
  task: string,
  session: Session,
  { forSync = false } = {},
): Promise<void> {
  if (session.state !== "active" || !(await taskRecord(repo.store, task)).memory.setup_output) return;
  const scope = enterWorktree(repo, session);
  const incoming = forSync && new Set(await pathsBetween(scope, "HEAD", (await readTarget(repo, session.target)).sha));
  const changes = (await changesIn(repo, session)).filter((change) => !incoming || incoming.has(change.path));
  const { setup } = await byAuthor(repo, task, session, changes);
  for (const change of setup) if (change.untracked) remove(path.join(session.worktree, change.path));
  const tracked = setup.flatMap((change) => (change.untracked ? [] : change.path));
  if (tracked.length > 0) await restorePaths(scope, tracked, ["--staged", "--worktree"]);
}
