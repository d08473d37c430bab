import fs from "node:fs";
import path from "node:path";
import { entriesOf, entryAt, readText, realPath, remove, replaceFile } from "../host/files.ts";
import { HEADS } from "./refs.ts";
import { type GitScope, git, gitText } from "./run.ts";

// A linked worktree and its admin folder name each other in two small files (gitrepository-layout(5)).
// They are read directly, because `git worktree list` fails beside a writer and on one torn folder.

/** The reason on Hedgerow's own worktree locks. */
const HOLD = "Hedgerow is moving this worktree";

export function adminDirOf(commonDir: string, name: string): string {
  return path.join(commonDir, "worktrees", name);
}

export function listAdminDirs(commonDir: string): string[] {
  return entriesOf(path.join(commonDir, "worktrees"))
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => adminDirOf(commonDir, name));
}

/** The Git folder that a worktree's `.git` file names. It may not exist. */
export function linkedGitDir(worktree: string): string | undefined {
  const target = readText(path.join(worktree, ".git"))?.match(/^gitdir: (.+)/)?.[1];
  return target === undefined ? undefined : realPath(path.resolve(worktree, target));
}

/** The worktree that an admin folder names. It may not exist. */
export function registeredWorktree(adminDir: string): string | undefined {
  const target = readText(path.join(adminDir, "gitdir"))?.trimEnd();
  return target ? path.dirname(path.resolve(adminDir, target)) : undefined;
}

/** The linked worktree of this repository that a path lies inside, if any. */
export function enclosingWorktree(commonDir: string, file: string): string | undefined {
  const folder = path.dirname(file);
  if (folder === file) return undefined;
  const link = linkedGitDir(folder);
  return link && link === adminDirOf(commonDir, path.basename(link)) ? folder : enclosingWorktree(commonDir, folder);
}

/** The files without which Git cannot use an admin folder. */
export function missingAdminFiles(adminDir: string): string[] {
  return ["HEAD", "commondir", "gitdir"].filter((file) => !entryAt(path.join(adminDir, file))?.size);
}

function linkWorktree(adminDir: string, worktree: string): void {
  replaceFile(path.join(adminDir, "gitdir"), `${path.join(worktree, ".git")}\n`);
  if (linkedGitDir(worktree) !== adminDir) fs.writeFileSync(path.join(worktree, ".git"), `gitdir: ${adminDir}\n`);
}

/** The branch that a Git folder's HEAD names, born or not. */
export async function branchOfGitDir(scope: GitScope, gitDir: string): Promise<string | undefined> {
  const head = entryAt(path.join(gitDir, "reftable"))
    ? await gitText({ ...scope, gitDir }, ["symbolic-ref", "--quiet", "HEAD"], { expect: [0, 1, 128] })
    : readText(path.join(gitDir, "HEAD"))?.match(/^ref: (.+)/)?.[1];
  return head?.startsWith(HEADS) ? head.slice(HEADS.length) : undefined;
}

/** The Git folders, the main one included, whose HEAD is on a branch or which are rebasing it. */
export async function gitDirsOnBranch(scope: GitScope, commonDir: string, branch: string): Promise<string[]> {
  const found: string[] = [];
  for (const gitDir of [commonDir, ...listAdminDirs(commonDir)]) {
    const rebasing = ["rebase-merge", "rebase-apply"].some(
      (state) => readText(path.join(gitDir, state, "head-name"))?.trim() === HEADS + branch,
    );
    if (rebasing || (await branchOfGitDir(scope, gitDir)) === branch) found.push(gitDir);
  }
  return found;
}

/**
 * Registers an empty worktree at `folder`, whose last segment becomes the admin folder's name.
 * It stays locked against pruning until `settleWorktree`. No hook runs, since the caller holds a shared lock.
 */
export async function addEmptyWorktree(
  scope: GitScope & { here: { commonDir: string } },
  folder: string,
  on: { branch: string } | { commit: string },
): Promise<void> {
  const { commonDir } = scope.here;
  if ("branch" in on && isPlainlyStored(commonDir, on.branch)) return writeEmptyWorktree(commonDir, folder, on.branch);
  const place = "branch" in on ? ["--force", "--", folder, on.branch] : ["--detach", "--", folder, on.commit];
  await git(scope, ["worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", HOLD, ...place], {
    config: { "core.hooksPath": "/dev/null", "worktree.useRelativePaths": "false" },
  });
}

/** False where a new worktree needs more than its links: a ref store, settings, sparse patterns or group permissions. */
function isPlainlyStored(commonDir: string, branch: string): boolean {
  return (
    !/\[extensions|sharedrepository/i.test(readText(path.join(commonDir, "config")) ?? "") &&
    !entryAt(path.join(commonDir, "info/sparse-checkout")) &&
    entryAt(path.join(commonDir, HEADS + branch)) !== undefined
  );
}

/** The files that Git would write, in a tenth of the time for which everyone else waits. Git overlooks them until the last. */
function writeEmptyWorktree(commonDir: string, folder: string, branch: string): void {
  const adminDir = adminDirOf(commonDir, path.basename(folder));
  const files = { locked: HOLD, HEAD: `ref: ${HEADS}${branch}`, commondir: "../..", gitdir: path.join(folder, ".git") };
  for (const parent of [folder, path.dirname(adminDir)]) fs.mkdirSync(parent, { recursive: true });
  fs.writeFileSync(files.gitdir, `gitdir: ${adminDir}\n`);
  fs.mkdirSync(adminDir);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(adminDir, name), `${text}\n`);
}

export function settleWorktree(adminDir: string, worktree: string): void {
  linkWorktree(adminDir, worktree);
  releaseHold(adminDir);
}

/** `git worktree prune` deletes an admin folder whose worktree is away, with its index and submodule stores. */
export function holdAgainstPruning(adminDir: string): void {
  const file = path.join(adminDir, "locked");
  if (!entryAt(file)) replaceFile(file, HOLD);
}

/** A lock of the user's own stays. */
export function releaseHold(adminDir: string): void {
  const file = path.join(adminDir, "locked");
  if (readText(file)?.trim() === HOLD) remove(file);
}

/** The commits that a worktree's HEAD has been on, oldest first. Git will not walk this log while HEAD names no commit. */
export function loggedHeads(adminDir: string): { sha: string; leftFor: string }[] {
  const entries = readText(path.join(adminDir, "logs", "HEAD"))?.matchAll(/^(\w+) (\w+) [^\t\n]*\t?(.*)/gm) ?? [];
  return [...entries]
    .flatMap(([, from = "", to = "", message = ""]) => [
      { sha: from, leftFor: message },
      { sha: to, leftFor: "" },
    ])
    .filter(({ sha }) => /[^0]/.test(sha));
}
