import fs from "node:fs";
import path from "node:path";
import { at, type Context } from "../contract/context.ts";
import { REPAIR, Refusal } from "../contract/refusal.ts";
import { entryAt, ifPresent, isWithin, readText, realPath } from "../host/files.ts";
import { findProgram } from "../host/programs.ts";
import { describeEnd, git } from "./run.ts";
import { adminDirOf, linkedGitDir, missingAdminFiles } from "./worktrees.ts";

/** Where a folder lies in a repository. Every path is real and absolute. */
export interface Location {
  commonDir: string;
  gitDir: string;
  /** Undefined in a bare repository, and inside a Git folder. */
  worktree: string | undefined;
  /** The folder itself. */
  folder: string;
  /** Undefined on a branch with no commit. */
  head: string | undefined;
  /** Undefined when HEAD is detached or has no commit. */
  branch: string | undefined;
}

const QUESTIONS = [
  "--git-common-dir",
  "--git-dir",
  "--is-inside-work-tree",
  "--show-cdup",
  "--revs-only",
  "HEAD",
  "--symbolic-full-name",
  "HEAD",
];

/** Costs one git call at most. */
export async function locate(ctx: Context): Promise<Location> {
  // A sandbox can make any folder look like a repository, so none of its own is looked into.
  if (ctx.sandboxFolder) return { ...(await locate({ ...ctx, sandboxFolder: undefined })), folder: ctx.sandboxFolder };
  const folder = ifPresent(() => fs.realpathSync.native(ctx.cwd));
  if (folder === undefined || !fs.statSync(folder).isDirectory())
    throw new Refusal("NOT_GIT_REPOSITORY", `There is no folder at ${ctx.cwd}`, { next: [HELP] });

  const worktree = nearestWorktree(folder);
  const gitDir = worktree && linkedGitDir(worktree);
  if (!worktree || !gitDir) return (worktree && locateInPlainCheckout(ctx, worktree, folder)) || askGit(ctx, folder);
  const linked = { worktree, gitDir, folder, commonDir: path.resolve(gitDir, "../..") };
  return locateOnLooseBranch(linked) ?? askGit(ctx, folder).catch((error) => locateDisowned(ctx, linked, error));
}

/** A branch's commit where a file of its own holds it. Otherwise only Git knows. */
export function readLooseBranch(commonDir: string, branch: string): string | undefined {
  return readLooseRef(commonDir, `refs/heads/${branch}`);
}

export function readLooseRef(commonDir: string, ref: string): string | undefined {
  return readText(path.join(commonDir, ref))?.match(/^[0-9a-f]{40,64}/)?.[0];
}

export function readLooseHead(commonDir: string, gitDir: string): { head: string; branch: string } | undefined {
  const branch = readText(path.join(gitDir, "HEAD"))?.match(/^ref: refs\/heads\/(.+)/)?.[1];
  const head = branch && readLooseBranch(commonDir, branch);
  return head ? { head, branch } : undefined;
}

type Linked = Omit<Location, "head" | "branch"> & { worktree: string };

function nearestWorktree(folder: string): string | undefined {
  if (entryAt(path.join(folder, ".git"))) return folder;
  // A HEAD on the way up may be a bare repository's.
  if (folder === path.dirname(folder) || entryAt(path.join(folder, "HEAD"))) return undefined;
  return nearestWorktree(path.dirname(folder));
}

/**
 * The hot path: a linked worktree of the caller's own, on a branch with a loose ref. Four small files say
 * all that Git would, at a quarter of a command's cost less. Anything unusual is left to Git.
 */
function locateOnLooseBranch(linked: Linked): Location | undefined {
  const { gitDir } = linked;
  if (readText(path.join(gitDir, "commondir")) !== "../..\n" || entryAt(path.join(gitDir, "config.worktree")))
    return undefined;
  return onLooseBranch(linked);
}

/** The same for a main checkout whose configuration says nothing of where its worktree is. A missing Git is still reported. */
function locateInPlainCheckout(ctx: Context, worktree: string, folder: string): Location | undefined {
  const gitDir = path.join(worktree, ".git");
  const config =
    entryAt(gitDir)?.isDirectory() && !isWithin(gitDir, folder) ? readText(path.join(gitDir, "config")) : undefined;
  const isPlain = config && /^\s*bare = false$/m.test(config) && !/worktree|^\s*\[(include|extensions)/im.test(config);
  return isPlain && !ctx.env.GIT_CEILING_DIRECTORIES && findProgram(ctx, "git")
    ? onLooseBranch({ worktree, folder, gitDir, commonDir: gitDir })
    : undefined;
}

function onLooseBranch(linked: Linked): Location | undefined {
  const { worktree, gitDir, commonDir } = linked;
  if ([worktree, gitDir].some((owned) => entryAt(owned)?.uid !== process.getuid?.())) return undefined;
  const loose = readLooseHead(commonDir, gitDir);
  return loose && { ...linked, ...loose };
}

/**
 * Git knows nothing of a worktree whose admin folder is gone or torn, yet that is where
 * a shell stands after a close, and where someone will run `session restore` or `doctor --fix`.
 */
async function locateDisowned(ctx: Context, linked: Linked, failure: unknown): Promise<Location> {
  const { gitDir, commonDir } = linked;
  if (gitDir !== adminDirOf(commonDir, path.basename(gitDir)) || missingAdminFiles(gitDir).length === 0) throw failure;
  const repository = await askGit(at(ctx, commonDir), commonDir).catch(() => undefined);
  if (repository?.commonDir !== commonDir) throw failure;
  return { ...linked, head: undefined, branch: undefined };
}

async function askGit(ctx: Context, folder: string): Promise<Location> {
  const result = await git({ ...ctx, gitDir: undefined }, ["rev-parse", ...QUESTIONS], {
    expect: [0, 128],
    env: { LC_ALL: "C" },
    config: { "core.warnAmbiguousRefs": "false" },
  });
  if (result.status !== 0) throw notInRepository(folder, result.tail, describeEnd(result));
  const [commonDir = "", gitDir = "", inside, ...rest] = result.stdout.toString().split("\n");
  if (inside !== "true" && inside !== "false")
    throw new Refusal("GIT_STATE_AMBIGUOUS", `The path of the repository at ${folder} holds a line break`);
  const head = rest.find((text) => /^[0-9a-f]{40,64}$/.test(text));
  return {
    commonDir: realPath(path.resolve(folder, commonDir)),
    gitDir: realPath(path.resolve(folder, gitDir)),
    worktree: inside === "true" ? path.resolve(folder, rest[0] ?? "") : undefined,
    folder,
    head,
    branch: rest.find((text) => text.startsWith("refs/heads/"))?.slice("refs/heads/".length),
  };
}

const HELP = { id: "read-help", why: "Run it inside a repository, or name one with -C", argv: ["--help"] };

function notInRepository(folder: string, output: string, failure: string): Refusal {
  if (!/not a git repository|gitfile does not point/.test(output))
    return new Refusal("GIT_COMMAND_FAILED", `git rev-parse ${failure}`, { details: { output } });
  if (output.includes("not a git repository (or any"))
    return new Refusal("NOT_GIT_REPOSITORY", `${folder} is not in a Git repository`, { next: [HELP] });
  return new Refusal("NOT_GIT_REPOSITORY", `${folder} is a worktree whose link to its repository is broken`, {
    details: { output },
    next: [{ ...REPAIR, why: "Run this in the repository itself" }],
  });
}
