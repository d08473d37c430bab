import path from "node:path";
import * as v from "valibot";
import { Strings } from "../contract/fields.ts";
import { Refusal } from "../contract/refusal.ts";
import { git } from "../git/run.ts";
import { removeIfEmpty } from "../host/files.ts";
import { findProgram } from "../host/programs.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { openSessions } from "../ownership/session-table.ts";
import { claude } from "./claude.ts";
import type { Client } from "./client.ts";
import { codex } from "./codex.ts";
import { addCodexFolder } from "./codex-folder.ts";
import type { ClientName } from "./events.ts";
import { applyIncludeKey, changesGitConfig, planGitHooks } from "./git-hooks.ts";
import { editHooks } from "./hook-settings.ts";
import { applyEdit, type FileEdit, readSettingsText } from "./settings-file.ts";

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
});
export type Connection = v.InferOutput<typeof Connection>;

export interface ConnectInput {
  agents?: ClientName[];
  git_hooks?: boolean;
  dry_run?: boolean;
  remove?: boolean;
}

/** Every file is read and planned before the first is written, so one that cannot be parsed stops it all. */
export async function connect(repo: Repo, repository: string, input: ConnectInput): Promise<Connection> {
  const { dry_run = false, remove: removed = false } = input;
  const clients = chooseClients(repo, repository, input);
  const git_hooks = input.git_hooks ?? (removed && !input.agents);
  const launcher = removed ? undefined : repo.launcher;

  const hookEdits = clients.map((client) =>
    editHooks(path.join(repository, client.hooksFile), client.name, client.hooks, launcher),
  );
  const gitHooks = git_hooks ? await planGitHooks(repo, launcher) : undefined;
  const edits = [
    ...(clients.length > 0 ? [await editExcludes(repo, repository, clients, removed)] : []),
    ...hookEdits,
    ...clients.map((client) => client.editMcp(repo, repository, launcher && [...launcher, "mcp"])),
    ...(gitHooks?.edits ?? []),
  ].filter(({ before, after }) => before !== after);

  const changes: Connection["changes"] = edits.map(({ file, before, after }) => ({
    file,
    action: before === undefined ? "create" : after === undefined ? "delete" : "update",
  }));
  if (gitHooks && changesGitConfig(gitHooks))
    changes.push({ file: path.join(repo.here.commonDir, "config"), action: "update" });
  if (!dry_run) {
    for (const edit of edits) applyEdit(edit);
    if (gitHooks && changesGitConfig(gitHooks)) await applyIncludeKey(repo, gitHooks);
    for (const { file } of hookEdits.filter((edit) => edits.includes(edit))) removeIfEmpty(path.dirname(file));
    for (const { worktree } of await openSessions(repo.store)) addCodexFolder(repository, worktree);
  }
  const approvals = removed ? [] : clients.map(({ approval }) => approval);
  return {
    agents: clients.map(({ name }) => name),
    git_hooks,
    removed,
    dry_run,
    changes,
    approvals,
    idempotent: changes.length === 0,
  };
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

/** The hook files hold this machine's paths, so they are kept out of commits. */
async function editExcludes(
  repo: Repo,
  repository: string,
  clients: readonly Client[],
  removing: boolean,
): Promise<FileEdit> {
  const file = path.join(repo.here.commonDir, "info", "exclude");
  const before = readSettingsText(file);
  let after = before;
  for (const { hooksFile } of clients) {
    const lines = `# Hedgerow's hooks\n/${hooksFile}\n`;
    const isIgnored = async (): Promise<boolean> =>
      (
        await git(inWorktree(repo, repository), ["check-ignore", "--quiet", "--no-index", hooksFile], {
          expect: [0, 1, 128],
        })
      ).status !== 1;
    if (removing) after = after?.replace(lines, "");
    else if (!(await isIgnored())) after = `${after ?? ""}${after && !after.endsWith("\n") ? "\n" : ""}${lines}`;
  }
  return { file, before, after };
}
