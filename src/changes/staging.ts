import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { GITLINK_MODE, readIndex, setIndexEntries, withScratchIndex } from "../git/index-file.ts";
import { nulSeparated } from "../git/records.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import type { Change } from "../git/status.ts";
import { copyWithTimes, entryAt, remove } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";

const BACKUP = "hedgerow-index-backup";

export function backUpIndex(gitDir: string): void {
  const index = path.join(gitDir, "index");
  dropIndexBackup(gitDir);
  if (entryAt(index)) copyWithTimes(index, path.join(gitDir, BACKUP));
}

/** Puts back what was staged before a commit that failed, unless some Git is writing the index right now. */
export function restoreIndex(gitDir: string): void {
  const [backup, index] = [path.join(gitDir, BACKUP), path.join(gitDir, "index")];
  if (entryAt(backup) && !entryAt(`${index}.lock`)) fs.renameSync(backup, index);
}

export function dropIndexBackup(gitDir: string): void {
  remove(path.join(gitDir, BACKUP));
}

/** `git add` with a list of paths is quadratic; `update-index` is not. */
export async function stage(repo: Repo, changes: readonly Change[]): Promise<void> {
  const planted = repo.confined
    ? changes.find(({ repository, headEntry }) => repository && !headEntry?.startsWith(GITLINK_MODE))
    : undefined;
  // As a submodule, its configuration would be obeyed by every `git status` on the host.
  if (planted)
    throw new Refusal(
      "COMMIT_STAGING_FAILED",
      `${planted.path} is a repository that a sandbox may have made, so it cannot become a submodule. Remove its .git, or ignore it`,
    );
  const groups = [
    { flags: ["--force-remove"], changes: changes.filter(({ deleted }) => deleted) },
    { flags: ["--add", "--remove", "--replace"], changes: changes.filter(({ deleted }) => !deleted) },
  ];
  for (const group of groups.filter((group) => group.changes.length > 0)) {
    const input = nulSeparated(group.changes.map((change) => change.path));
    const result = await git(repo, ["update-index", ...group.flags, "-z", "--stdin"], {
      input,
      userCode: true,
      expect: "any",
    });
    repo.signal.throwIfAborted();
    if (result.status !== 0)
      throw new Refusal("COMMIT_STAGING_FAILED", `Staging ${describeEnd(result)}`, { details: outputDetails(result) });
    // Git passes over a name that it holds to be unsafe, such as `git~1`, and still reports success.
    const skipped = result.tail.match(/^Ignoring path (.*)/m)?.[1];
    if (skipped)
      throw new Refusal(
        "COMMIT_STAGING_FAILED",
        `Git does not allow the name ${skipped}. Rename, remove or ignore it`,
        {
          details: outputDetails(result),
        },
      );
  }
}

/**
 * Runs `commit` with an index that lacks the staged changes in `leftOut`, which stay staged in the real one.
 * What hooks stage meanwhile, such as a formatter's edits, is brought over.
 */
export async function withoutStaged<T>(
  repo: Repo,
  leftOut: readonly Change[],
  commit: (env?: Environment) => Promise<T>,
): Promise<T> {
  const staged = leftOut.filter((change) => change.staged);
  if (staged.length === 0) return commit();
  return withScratchIndex(path.join(repo.here.gitDir, "index"), async (env) => {
    await setIndexEntries(
      repo,
      staged.map((change) => `${change.headEntry}\t${change.path}`),
      env,
    );
    const before = await listEntries(repo, env);
    const result = await commit(env);
    const byHooks = differences(before, await listEntries(repo, env));
    for (const change of staged) byHooks.delete(change.path);
    await setIndexEntries(
      repo,
      [...byHooks].map(([name, entry]) => `${entry}\t${name}`),
    );
    return result;
  });
}

/** Each path's mode and object id. */
type Entries = Map<string, string>;

async function listEntries(repo: Repo, env: Environment): Promise<Entries> {
  return new Map((await readIndex(repo, { env })).map((entry) => [entry.path, `${entry.mode} ${entry.sha}`]));
}

/** The entries that turn one index into the other. Mode 0 removes. */
function differences(before: Entries, after: Entries): Entries {
  const removed = [...before].filter(([name]) => !after.has(name));
  return new Map([
    ...removed.map(([name, entry]): [string, string] => [name, entry.replace(/^\d+/, "0")]),
    ...[...after].filter(([name, entry]) => before.get(name) !== entry),
  ]);
}
