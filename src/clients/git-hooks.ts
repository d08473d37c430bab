import path from "node:path";
import { git, gitLines } from "../git/run.ts";
import { entryAt, readText, removeIfEmpty } from "../host/files.ts";
import { withSharedLock } from "../ownership/locks.ts";
import { inRepository, type Repo, statePath } from "../ownership/repo.ts";
import { badSettings, type FileChange } from "./file-change.ts";
import { directLines, hasOwnLines, relayLines, withOwnLines } from "./git-hook-scripts.ts";

// No hook of the user's is ever moved or edited. Where both names are free, the checks go straight into .git/hooks.
// Otherwise Git is pointed at a folder of relays, each of which ends by running the hook that it stands in for.

const CHECKED_HOOKS = ["pre-commit", "pre-push"] as const;

/** Every hook of githooks(5) whose mere presence changes nothing. */
const RELAYED_HOOKS = [
  ...CHECKED_HOOKS,
  "applypatch-msg",
  "pre-applypatch",
  "post-applypatch",
  "pre-merge-commit",
  "prepare-commit-msg",
  "commit-msg",
  "post-commit",
  "pre-rebase",
  "post-checkout",
  "post-merge",
  "post-rewrite",
  "pre-auto-gc",
  "reference-transaction",
  "post-index-change",
  "sendemail-validate",
  "pre-receive",
  "update",
  "post-receive",
  "post-update",
  "p4-changelist",
  "p4-prepare-changelist",
  "p4-post-changelist",
  "p4-pre-submit",
];

/** Git hands its own work to these when they exist, so they get a relay only where the user has one. */
const REPLACING_HOOKS = ["push-to-checkout", "proc-receive"];

/** Matches every repository, and gets a section of its own at the end of the file, where it has the last word. */
const INCLUDE_KEY = "includeIf.gitdir:**.path";

export interface GitHooksPlan {
  changes: FileChange[];
  /**
   * What Git's configuration should include, and what of Hedgerow's it does. The path is absolute so that a moved
   * repository loses the relays whole, and never points Git at a hooks folder that is gone.
   */
  includes: { wanted: string[]; present: string[] };
}

function checkedHookFiles({ here }: Repo): string[] {
  return [path.join(here.commonDir, "hooks"), statePath(here.commonDir, "hooks")].flatMap((folder) =>
    CHECKED_HOOKS.map((name) => path.join(folder, name)),
  );
}

/** The files in which Hedgerow's checks are installed. */
export function installedGitHooks(repo: Repo): string[] {
  return checkedHookFiles(repo).filter((file) => hasOwnLines(readText(file)));
}

/** With no `launcher`, plans their removal. */
export async function planGitHooks(repo: Repo, launcher: readonly string[] | undefined): Promise<GitHooksPlan> {
  const { commonDir } = repo.here;
  const [gitFolder, relayFolder] = [path.join(commonDir, "hooks"), statePath(commonDir, "hooks")];
  const values = (...query: string[]): Promise<string[]> =>
    gitLines(inRepository(repo), ["config", "--type=path", "--get-all", ...query], { expect: [0, 1] });
  const usersFolder = (await values("core.hooksPath")).findLast((folder) => !folder.endsWith("/hedgerow/hooks"));
  const isForeign = (file: string): boolean => entryAt(file) !== undefined && !hasOwnLines(readText(file));
  // A linked hooks folder is usually a tracked one.
  const isRelaying =
    usersFolder !== undefined ||
    entryAt(gitFolder)?.isSymbolicLink() ||
    CHECKED_HOOKS.some((name) => isForeign(path.join(gitFolder, name)));
  const [direct, relayed] = isRelaying ? [undefined, launcher] : [launcher, undefined];

  const script = (file: string, lines: string[] | undefined): FileChange[] => {
    if (!isForeign(file)) return [{ file, rewrite: (text) => withOwnLines(text, lines ?? []), mode: 0o755 }];
    if (lines) throw badSettings(file, `is another program's hook. Move it to ${usersFolder ?? gitFolder}`);
    return [];
  };
  const needsRelay = (name: string): boolean =>
    RELAYED_HOOKS.includes(name) || entryAt(path.resolve(commonDir, usersFolder ?? gitFolder, name)) !== undefined;
  const included = statePath(commonDir, "hooks.gitconfig");
  const configuration = `[core]\n\thooksPath = "${relayFolder.replace(/["\\]/g, "\\$&")}"\n`;
  const scripts = [
    ...[...RELAYED_HOOKS, ...REPLACING_HOOKS].flatMap((name) =>
      script(
        path.join(relayFolder, name),
        relayed && needsRelay(name) ? relayLines(name, relayed, relayFolder) : undefined,
      ),
    ),
    ...CHECKED_HOOKS.flatMap((name) => script(path.join(gitFolder, name), direct && directLines(name, direct))),
  ];
  const pointer = { file: included, rewrite: () => (relayed ? configuration : "") };
  return {
    // Git is pointed at the relays only while all of them are there.
    changes: relayed ? [...scripts, pointer] : [pointer, ...scripts],
    includes: {
      wanted: relayed ? [included] : [],
      present: (await values("--local", INCLUDE_KEY)).filter((file) => file.endsWith("/hedgerow/hooks.gitconfig")),
    },
  };
}

export function changesGitConfig({ includes }: GitHooksPlan): boolean {
  return includes.present.join() !== includes.wanted.join();
}

export async function applyIncludes(repo: Repo, plan: GitHooksPlan): Promise<void> {
  const configure = (...args: string[]): Promise<unknown> => git(inRepository(repo), ["config", "--local", ...args]);
  removeIfEmpty(statePath(repo.here.commonDir, "hooks"));
  if (!changesGitConfig(plan)) return;
  await withSharedLock(repo, "git-config", async () => {
    for (const file of new Set(plan.includes.present))
      await configure("--fixed-value", "--unset-all", INCLUDE_KEY, file);
    for (const file of plan.includes.wanted) await configure("--add", INCLUDE_KEY, file);
  });
}
