import path from "node:path";
import * as v from "valibot";
import { Strings, warnings } from "../contract/fields.ts";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, readText, realPath, removeIfEmpty } from "../host/files.ts";
import { findProgram } from "../host/programs.ts";
import { type Repo, statePath } from "../ownership/repo.ts";
import { openSessions } from "../ownership/session-table.ts";
import { claude } from "./claude.ts";
import type { Client } from "./client.ts";
import { codex } from "./codex.ts";
import { addCodexFolder } from "./codex-folder.ts";
import type { ClientName } from "./events.ts";
import { planExcludes } from "./excludes.ts";
import { applyChange, type FileChange, previewChange } from "./file-change.ts";
import { applyIncludes, changesGitConfig, installedGitHooks, planGitHooks } from "./git-hooks.ts";
import { editHooks } from "./hook-settings.ts";
import { openQuirks, type Quirks } from "./quirks.ts";

export const CLIENTS: readonly Client[] = [claude, codex];

export const Connection = v.object({
  agents: Strings,
  git_hooks: v.boolean(),
  removed: v.boolean(),
  dry_run: v.boolean(),
  changes: v.array(v.object({ file: v.string(), action: v.picklist(["create", "update", "delete"]) })),
  /** What the user must still agree to, in each client. */
  approvals: Strings,
  idempotent: v.boolean(),
  warnings,
});
export type Connection = v.InferOutput<typeof Connection>;

export interface ConnectInput {
  agents?: ClientName[];
  git_hooks?: boolean;
  dry_run?: boolean;
  remove?: boolean;
}

/** Every file is read and tried before `apply` writes the first, so one that cannot be parsed stops it all. */
export async function planConnection(
  repo: Repo,
  repository: string,
  input: ConnectInput,
): Promise<{ connection: Connection; apply(repo: Repo): Promise<void> }> {
  const { dry_run = false, remove: removed = false } = input;
  // Git hooks that are there are kept current, so that one `init` mends everything after Node has moved.
  const git_hooks = input.git_hooks || (removed ? !input.agents : installedGitHooks(repo).length > 0);
  const clients = chooseClients(repo, repository, { ...input, git_hooks: removed ? input.git_hooks : git_hooks });
  const launcher = removed ? undefined : repo.launcher;
  const quirks = openQuirks(statePath(repo.here.commonDir, "init-quirks"));

  const hookFiles = clients.map(({ hooksFile }) => hooksFile);
  const excludes = clients.length > 0 ? await planExcludes(repo, repository, hookFiles, removed) : undefined;
  const gitHooks = git_hooks ? await planGitHooks(repo, launcher) : undefined;
  const settings = [
    ...(excludes ? [excludes.change] : []),
    ...clients.flatMap((client) => clientChanges(repo, repository, client, launcher, quirks)),
    // A file that Hedgerow has no part in cannot hold up its removal.
  ].filter(({ file }) => !removed || /hedgerow/i.test(readText(realPath(file)) ?? ""));
  const steps = [...settings, ...(gitHooks?.changes ?? []), quirks.change].flatMap((change) => {
    const { file } = change;
    if (!removed && settings.includes(change) && readText(realPath(file)) === "") quirks.note(file, "empty");
    const keepIfEmpty = removed && previewChange(change, false) === "delete" && quirks.take(file, "empty");
    const action = previewChange(change, keepIfEmpty);
    return action ? [{ change, keepIfEmpty, action }] : [];
  });

  const changes = steps.map(({ change, action }) => ({ file: change.file, action }));
  if (gitHooks && changesGitConfig(gitHooks))
    changes.push({ file: path.join(repo.here.commonDir, "config"), action: "update" });
  const connection = {
    agents: clients.map(({ name }) => name),
    git_hooks,
    removed,
    dry_run,
    changes,
    approvals: removed ? [] : clients.map(({ approval }) => approval),
    idempotent: changes.length === 0,
    warnings: (excludes?.tracked ?? []).map(
      (name) => `${name} is tracked, and Hedgerow's hooks in it name this machine's paths. Do not commit them`,
    ),
  };
  const apply = async (opened: Repo): Promise<void> => {
    for (const { change, keepIfEmpty, action } of steps) {
      applyChange(change, keepIfEmpty);
      if (action === "delete" && hookFiles.includes(path.relative(repository, change.file)))
        removeIfEmpty(path.dirname(change.file));
    }
    if (gitHooks) await applyIncludes(opened, gitHooks);
    for (const { worktree } of clients.includes(codex) ? await openSessions(opened.store) : []) {
      if (entryAt(path.join(repository, codex.hooksFile))) addCodexFolder(repository, worktree);
      else removeIfEmpty(path.join(worktree, ".codex"));
    }
  };
  return { connection, apply };
}

function clientChanges(
  repo: Repo,
  repository: string,
  client: Client,
  launcher: readonly string[] | undefined,
  quirks: Quirks,
): FileChange[] {
  const hooks = { file: path.join(repository, client.hooksFile), quirks };
  const servers = { file: client.mcp.file(repo), quirks };
  return [
    { file: hooks.file, rewrite: (text) => editHooks(hooks, text, client, launcher) },
    { file: servers.file, rewrite: (text) => client.mcp.edit(servers, text, repository, launcher), mode: 0o600 },
  ];
}

function chooseClients(repo: Repo, repository: string, { agents, git_hooks, remove }: ConnectInput): Client[] {
  const isBare = repository === repo.here.commonDir;
  const gitOnly = { id: "git-hooks-only", why: "Make plain Git obey claims", argv: ["init", "--git-hooks"] };
  if (isBare && (agents || !(git_hooks || remove))) {
    throw new Refusal(
      "INVALID_ARGUMENT",
      "The clients read their hooks from a main checkout, and a bare repository has none",
      { next: [gitOnly] },
    );
  }
  if (agents || isBare) return CLIENTS.filter(({ name }) => agents?.includes(name));
  if (remove) return git_hooks ? [] : [...CLIENTS];
  const found = CLIENTS.filter(({ name }) => findProgram(repo, name));
  if (found.length > 0 || git_hooks) return found;
  throw new Refusal("MISSING_ARGUMENT", "Neither claude nor codex is on PATH. Name a client with --agent", {
    next: [{ id: "name-agent", why: "Connect Claude Code all the same", argv: ["init", "--agent", "claude"] }, gitOnly],
  });
}
