import fs from "node:fs";
import path from "node:path";
import { isOn, type Settings } from "../git/settings.ts";
import { copyWithTimes, entriesOf, entryAt, readText, realPath, replaceFile } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { readOnly, writable } from "./binds.ts";
import { INSIDE, type Mount } from "./mounts.ts";

// The command gets a Git folder of its own, with the real objects as a read-only alternate. Nothing in it is
// trusted afterwards: no Git on the host is ever pointed at it, and the host writes there only before the launch.

export interface GitSeed {
  worktree: string;
  adminDir: string;
  head: string;
  /** Undefined for a detached HEAD. */
  branch: string | undefined;
  /** The index to start from. */
  index: string;
  target: string;
  settings: Settings;
  hooksPath: string;
  /** Where the private common folder appears inside. */
  insideAt: string;
}

/** What decides how files and commits come out. Remotes, credentials and signing stay outside. */
const REPOSITORY_SETTINGS =
  /^(core\.(autocrlf|eol|safecrlf|filemode|symlinks|ignorecase|precomposeunicode|sparsecheckout|sparsecheckoutcone|commentchar)|index\.sparse|i18n\.\w+|merge\.(conflictstyle|renormalize)|filter\..+)$/;
const PERSONAL_SETTINGS = /^((user|author|committer)\.(name|email)|init\.defaultbranch)$/;
const TARGET_REFS = "refs/remotes/hedgerow";

function configText(entries: Iterable<readonly [string, string]>): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return [...entries]
    .map(([key, value]) => {
      const [, section, subsection, name] = key.match(/^([^.]+)\.(?:(.*)\.)?([^.]+)$/) ?? [];
      return `[${section}${subsection ? ` ${quote(subsection)}` : ""}]\n\t${name} = ${quote(value)}\n`;
    })
    .join("");
}

function writeAll(folder: string, files: Record<string, string | undefined>): void {
  const made = new Set<string>();
  for (const [name, text] of Object.entries(files)) {
    if (text === undefined) continue;
    const parent = path.dirname(name);
    if (!made.has(parent)) fs.mkdirSync(`${folder}/${parent}`, { recursive: true });
    made.add(parent);
    fs.writeFileSync(`${folder}/${name}`, text);
  }
}

/** Where the launcher keeps the target's tip current. It is read-only inside. */
function targetFolder(runFolder: string): string {
  return path.join(runFolder, "target");
}

export function publishedTarget(runFolder: string): string {
  return readText(path.join(targetFolder(runFolder), "tip"))?.trim() ?? "";
}

export function publishTarget(runFolder: string, sha: string): void {
  if (publishedTarget(runFolder) !== sha) replaceFile(path.join(targetFolder(runFolder), "tip"), `${sha}\n`);
}

/** Makes `git`, `files` and `target` in `runFolder`, with only what their mounts need, and returns those. */
export function mountPrivateGit({ here }: Repo, runFolder: string, { worktree, adminDir, insideAt }: GitSeed): Mount[] {
  const objects = path.join(here.commonDir, "objects");
  for (const name of ["git", "target"]) fs.mkdirSync(path.join(runFolder, name), { recursive: true });
  writeAll(runFolder, { "files/dot-git": `gitdir: ${insideAt}/worktrees/${path.basename(adminDir)}\n` });
  const borrowed = readText(path.join(objects, "info/alternates"))?.split("\n").filter(path.isAbsolute) ?? [];
  return [
    ...writable(path.join(runFolder, "git"), insideAt),
    ...readOnly(targetFolder(runFolder), `${insideAt}/${TARGET_REFS}`),
    ...readOnly(path.join(runFolder, "files/dot-git"), `${worktree}/.git`),
    ...readOnly(objects, INSIDE.objects),
    // Git stops at a submodule whose `.git` file leads nowhere.
    ...readOnly(path.join(adminDir, "modules")),
    ...borrowed.flatMap((folder) => readOnly(folder)),
  ];
}

/** Must end before the command starts. */
export function fillPrivateGit(repo: Repo, runFolder: string, seed: GitSeed, targetTip = seed.head): void {
  const { commonDir } = repo.here;
  const { worktree, adminDir, head, branch, settings } = seed;
  const admin = `worktrees/${path.basename(adminDir)}`;
  const { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, HOME = "", XDG_CONFIG_HOME = path.join(HOME, ".config") } = repo.env;
  const excludes =
    settings.get("core.excludesfile")?.replace(/^~(?=\/)/, () => HOME) ?? path.join(XDG_CONFIG_HOME, "git/ignore");
  const identity = Object.entries({ "user.name": GIT_AUTHOR_NAME, "user.email": GIT_AUTHOR_EMAIL }).flatMap(
    ([key, value]) => (value ? [[key, value] as const] : []),
  );
  const own = {
    "core.repositoryformatversion": "1",
    "extensions.objectformat": head.length === 64 ? "sha256" : "sha1",
    "core.hookspath": seed.hooksPath,
    "diff.ignoresubmodules": "all",
    "gc.auto": "0",
    "maintenance.auto": "false",
  };

  writeAll(runFolder, {
    "git/HEAD": `ref: refs/heads/${seed.target}\n`,
    "git/config": configText([
      ...Object.entries(own),
      ...[...settings].filter(([key]) => REPOSITORY_SETTINGS.test(key)),
    ]),
    "git/objects/info/alternates": `${INSIDE.objects}\n`,
    "git/shallow": readText(path.join(commonDir, "shallow")),
    "git/info/exclude": [excludes, path.join(commonDir, "info/exclude")]
      .map((file) => readText(realPath(file)) ?? "")
      .join("\n"),
    "git/info/attributes": readText(path.join(commonDir, "info/attributes")),
    [`git/refs/heads/${seed.target}`]: `ref: ${TARGET_REFS}/tip\n`,
    ...(branch && { [`git/refs/heads/${branch}`]: `${head}\n` }),
    [`git/${admin}/HEAD`]: branch ? `ref: refs/heads/${branch}\n` : `${head}\n`,
    [`git/${admin}/commondir`]: "../..\n",
    [`git/${admin}/gitdir`]: `${worktree}/.git\n`,
    [`git/${admin}/MERGE_HEAD`]: readText(path.join(adminDir, "MERGE_HEAD")),
    [`git/${admin}/info/sparse-checkout`]: isOn(settings, "core.sparsecheckout")
      ? readText(path.join(adminDir, "info/sparse-checkout"))
      : undefined,
    "files/gitconfig": configText([...[...settings].filter(([key]) => PERSONAL_SETTINGS.test(key)), ...identity]),
    [`git/${TARGET_REFS}/tip`]: `${head}\n`,
    "target/tip": `${targetTip}\n`,
  });
  const shared = entriesOf(adminDir).filter(({ name }) => name.startsWith("sharedindex."));
  for (const { name } of shared) copyWithTimes(path.join(adminDir, name), path.join(runFolder, "git", admin, name));
  if (entryAt(seed.index)) copyWithTimes(seed.index, path.join(runFolder, "git", admin, "index"));
}

/** Changes when the command commits, stages or switches. Only names are looked at, so a planted link or pipe does no harm. */
export function activityStamp(runFolder: string, adminName: string, branch: string | undefined): string {
  const admin = `worktrees/${adminName}`;
  const watched = [
    `${admin}/index`,
    `${admin}/HEAD`,
    `${admin}/logs/HEAD`,
    `${admin}/MERGE_HEAD`,
    `${admin}/MERGE_AUTOSTASH`,
    `refs/heads/${branch}`,
    "refs",
    "refs/heads",
    "refs/tags",
    "packed-refs",
    "objects",
  ];
  return watched
    .map((name) => entryAt(`${runFolder}/git/${name}`))
    .map((entry) => `${entry?.ino} ${entry?.ctimeMs}`)
    .join();
}
