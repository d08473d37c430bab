import path from "node:path";
import { asRefusal, type NextAction, RUN_DOCTOR } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { entryAt, readText, realPath } from "../host/files.ts";
import { findProgram } from "../host/programs.ts";
import type { Repo } from "../ownership/repo.ts";
import { openSessions } from "../ownership/session-table.ts";
import type { Client } from "./client.ts";
import { addCodexFolder, lacksCodexFolder } from "./codex-folder.ts";
import { previewChange, readSettingsText } from "./file-change.ts";
import { changesGitConfig, installedGitHooks, planGitHooks } from "./git-hooks.ts";
import { installedHooks } from "./hook-settings.ts";
import { commandOf } from "./mcp-entry.ts";
import { parseSettings } from "./settings-file.ts";

export interface HookFault {
  kind: string;
  message: string;
  next?: NextAction;
  fix?(): Promise<void>;
}

export function isConnected(repository: string, client: Pick<Client, "name" | "hooksFile">): boolean {
  return readText(realPath(path.join(repository, client.hooksFile)))?.includes(` hook ${client.name}`) ?? false;
}

/** The words of a command line that `shellLine` wrote. */
function wordsOf(line: string): string[] {
  return (line.match(/(?:'[^']*'|\\.|[^\s'\\])+/g) ?? []).map((word) => word.replace(/'([^']*)'|\\(.)/g, "$1$2"));
}

function missingPrograms(repo: Repo, [program = "", ...rest]: readonly string[]): string[] {
  return [
    ...(findProgram(repo, program) ? [] : [program]),
    ...rest.filter((word) => path.isAbsolute(word) && !entryAt(word)),
  ];
}

function initAgain(...flags: string[]): NextAction {
  return { id: "init-again", why: "Write the settings again", argv: ["init", ...flags] };
}

const LOOK_AGAIN = { ...RUN_DOCTOR, why: "Look again once it is put right" };

/** Whatever would keep a connected client's hooks from firing. */
export async function* hookFaults(repo: Repo, repository: string, client: Client): AsyncGenerator<HookFault> {
  const file = path.join(repository, client.hooksFile);
  const [kind, next] = [`${client.name}-hooks`, initAgain("--agent", client.name)];
  try {
    const json = parseSettings(file);
    const hooks = client.hooks.map(({ event, matcher, blockOnFailure }) => ({
      event,
      command: installedHooks(file, json, event).find(
        (hook) => hook.matcher === matcher && (!blockOnFailure || hook.handler.onFailure === "block"),
      )?.handler.command,
    }));
    const lacking = hooks.filter(({ command }) => !command).map(({ event }) => event);
    const missing = new Set(hooks.flatMap(({ command }) => (command ? missingPrograms(repo, wordsOf(command)) : [])));
    if (lacking.length > 0) yield { kind, next, message: `${file} lacks Hedgerow's hook for ${some(lacking)}` };
    if (missing.size > 0)
      yield { kind, next, message: `The hooks in ${file} run ${some([...missing])}, which no longer exists` };
    for (const message of await client.findSilencers(repo, repository)) yield { kind, message, next: LOOK_AGAIN };
  } catch (error) {
    yield { kind, message: asRefusal(error).message, next: LOOK_AGAIN };
  }
}

function* serverFaults(repo: Repo, repository: string, { name, mcp }: Client): Generator<HookFault> {
  const [file, kind, next] = [mcp.file(repo), `${name}-mcp`, initAgain("--agent", name)];
  try {
    const argv = commandOf(mcp.read(file, readSettingsText(file) ?? "", repository));
    const missing = argv?.length ? missingPrograms(repo, argv) : [];
    if (!argv) yield { kind, next, message: `${file} lacks Hedgerow's MCP server for this repository` };
    if (missing.length > 0)
      yield { kind, next, message: `The MCP server in ${file} runs ${some(missing)}, which no longer exists` };
  } catch (error) {
    yield { kind, message: asRefusal(error).message, next: LOOK_AGAIN };
  }
}

export async function* clientFaults(repo: Repo, repository: string, client: Client): AsyncGenerator<HookFault> {
  yield* hookFaults(repo, repository, client);
  yield* serverFaults(repo, repository, client);
  for (const { worktree } of client.name === "codex" ? await openSessions(repo.store) : []) {
    if (lacksCodexFolder(repository, worktree))
      yield {
        kind: "codex-hooks",
        message: `${worktree} has no .codex folder, so Codex runs no hooks there`,
        fix: async () => addCodexFolder(repository, worktree),
      };
  }
}

/** Undefined when the Git hooks were never asked for. */
export async function gitHookFaults(repo: Repo): Promise<HookFault[] | undefined> {
  const installed = installedGitHooks(repo);
  if (installed.length === 0) return undefined;
  const fault = (message: string, next = initAgain("--git-hooks")): HookFault[] => [
    { kind: "git-hooks", message, next },
  ];
  // Another installation's hooks are as good as this one's, so they are compared with what it would write.
  const launcher = wordsOf(readText(installed[0] ?? "")?.match(/^(?:printf .*? \| )?(.*) git-hook pre-/m)?.[1] ?? "");
  const missing = missingPrograms(repo, launcher);
  if (missing.length > 0) return fault(`The Git hooks run ${some(missing)}, which no longer exists`);
  const inert = installed.filter((file) => !findProgram(repo, file));
  if (inert.length > 0) return fault(`Git skips ${some(inert)}, which is not executable`, LOOK_AGAIN);
  try {
    const plan = await planGitHooks(repo, launcher);
    return changesGitConfig(plan) || plan.changes.some((change) => previewChange(change, false))
      ? fault("The Git hooks, core.hooksPath or the repository's place have changed, so Git may skip Hedgerow's checks")
      : [];
  } catch (error) {
    return fault(asRefusal(error).message, LOOK_AGAIN);
  }
}
