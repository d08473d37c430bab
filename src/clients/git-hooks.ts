import path from "node:path";
import { git, gitLines } from "../git/run.ts";
import { entryAt, removeIfEmpty } from "../host/files.ts";
import { shellLine } from "../host/programs.ts";
import { withSharedLock } from "../ownership/locks.ts";
import { inRepository, type Repo, statePath } from "../ownership/repo.ts";
import { type FileEdit, readSettingsText } from "./settings-file.ts";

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

const SIGNATURE = "# Written by `hedgerow init --git-hooks`, and removed by `hedgerow init --remove`.";
const INCLUDED_FILE = "hedgerow/hooks.gitconfig";
/** Where the user has a hooks path of their own, it stays in force in the main checkout. */
const INCLUDE_KEYS = { everywhere: "include.path", inLinkedWorktrees: "includeIf.gitdir:./worktrees/.path" };

function script(name: string, launcher: readonly string[], relayFolder?: string): string {
  const check = shellLine([...launcher, "git-hook", name]);
  const lines =
    name === "pre-push"
      ? ["refs=$(cat)", `printf '%s\\n' "$refs" | ${check} || exit 1`]
      : name === "pre-commit"
        ? [`${check} </dev/null || exit 1`]
        : [];
  const relay = [
    `folder=$(git config --type=path --get-all core.hooksPath | grep -vxF ${shellLine([relayFolder ?? ""])} | tail -n 1)`,
    `hook="\${folder:-$(git rev-parse --git-common-dir)/hooks}/${name}"`,
    '[ -x "$hook" ] || exit 0',
    name === "pre-push" ? `{ [ -z "$refs" ] || printf '%s\\n' "$refs"; } | "$hook" "$@"` : 'exec "$hook" "$@"',
  ];
  return ["#!/bin/sh", SIGNATURE, ...lines, ...(relayFolder ? relay : []), ""].join("\n");
}

export interface GitHooksPlan {
  edits: FileEdit[];
  /** The key that should include the relays' configuration, if any, and the ones that do now. */
  includeKey: string | undefined;
  presentKeys: string[];
}

/** With no `launcher`, plans their removal. */
export async function planGitHooks(repo: Repo, launcher: readonly string[] | undefined): Promise<GitHooksPlan> {
  const { commonDir } = repo.here;
  const relayFolder = statePath(commonDir, "hooks");
  const values = (...query: string[]): Promise<string[]> =>
    gitLines(inRepository(repo), ["config", "--get-all", ...query], { expect: [0, 1] });
  const hasOwnPath = (await values("core.hooksPath")).some((folder) => !/\/hedgerow\/hooks$/.test(folder));
  const direct = CHECKED_HOOKS.map((name) => ({ name, file: path.join(commonDir, "hooks", name) }));
  const isOurs = (file: string): boolean => readSettingsText(file)?.includes(SIGNATURE) ?? false;
  const relaying = hasOwnPath || direct.some(({ file }) => entryAt(file) && !isOurs(file));

  const edit = (file: string, after: string | false | undefined, mode = 0o755): FileEdit => ({
    file,
    before: readSettingsText(file),
    after: after || undefined,
    mode,
  });
  const edits = [
    ...direct
      .filter(({ file }) => !entryAt(file) || isOurs(file))
      .map(({ name, file }) => edit(file, launcher && !relaying && script(name, launcher))),
    ...RELAYED_HOOKS.map((name) =>
      edit(path.join(relayFolder, name), launcher && relaying && script(name, launcher, relayFolder)),
    ),
    edit(
      path.join(commonDir, INCLUDED_FILE),
      launcher && relaying && `[core]\n\thooksPath = "${relayFolder.replace(/["\\]/g, "\\$&")}"\n`,
      0o644,
    ),
  ];
  const presentKeys: string[] = [];
  for (const key of Object.values(INCLUDE_KEYS))
    if ((await values("--local", key)).includes(INCLUDED_FILE)) presentKeys.push(key);
  return {
    edits,
    presentKeys,
    includeKey: launcher && relaying ? INCLUDE_KEYS[hasOwnPath ? "inLinkedWorktrees" : "everywhere"] : undefined,
  };
}

export function changesGitConfig({ includeKey, presentKeys }: GitHooksPlan): boolean {
  return presentKeys.join() !== (includeKey ?? "");
}

export function applyIncludeKey(repo: Repo, { includeKey, presentKeys }: GitHooksPlan): Promise<void> {
  const configure = (...args: string[]): Promise<unknown> => git(inRepository(repo), ["config", "--local", ...args]);
  return withSharedLock(repo, "git-config", async () => {
    for (const key of presentKeys.filter((present) => present !== includeKey))
      await configure("--fixed-value", "--unset-all", key, INCLUDED_FILE);
    if (includeKey && !presentKeys.includes(includeKey)) await configure("--add", includeKey, INCLUDED_FILE);
    removeIfEmpty(statePath(repo.here.commonDir, "hooks"));
  });
}

export function hasGitHooks({ edits }: GitHooksPlan): boolean {
  return edits.some(({ before }) => before?.includes(SIGNATURE));
}
