import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { setIndexEntries, withScratchIndex } from "../git/index-file.ts";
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
  }
}

/** Runs `commit` with an index that lacks the staged changes in `leftOut`, which stay staged in the real one. */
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
    const result = await commit(env);
    await adoptEntries(repo, env, new Set(staged.map((change) => change.path)));
    return result;
  });
}

/** Brings over what hooks staged in the other index, such as a formatter's edits. */
async function adoptEntries(repo: Repo, env: Environment, except: ReadonlySet<string>): Promise<void> {
  const list = async (indexEnv?: Environment): Promise<string[]> =>
    (await git(repo, ["ls-files", "-z", "--stage"], { env: indexEnv })).stdout.toString("latin1").split("\0");
  const [theirs, ours] = await Promise.all([list(env), list()]);
  const known = new Set(ours);
  const entries = theirs.filter((entry) => !known.has(entry)).map((entry) => Buffer.from(entry, "latin1").toString());
  await setIndexEntries(
    repo,
    entries.filter((entry) => !except.has(entry.slice(entry.indexOf("\t") + 1))),
  );
}
