import path from "node:path";
import { asRefusal, type NextAction, RUN_DOCTOR } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { entryAt } from "../host/files.ts";
import { findProgram } from "../host/programs.ts";
import type { Repo } from "../ownership/repo.ts";
import { openSessions } from "../ownership/session-table.ts";
import type { Client } from "./client.ts";
import { addCodexFolder, lacksCodexFolder } from "./codex-folder.ts";
import { changesGitConfig, hasGitHooks, planGitHooks } from "./git-hooks.ts";
import { installedHooks } from "./hook-settings.ts";
import { readSettingsText } from "./settings-file.ts";

export interface HookFault {
  kind: string;
  message: string;
  next?: NextAction;
  fix?(): Promise<void>;
}

export function isConnected(repository: string, client: Pick<Client, "name" | "hooksFile">): boolean {
  return readSettingsText(path.join(repository, client.hooksFile))?.includes(` hook ${client.name}`) ?? false;
}

/** The words of a command line that `shellLine` wrote. */
function wordsOf(line: string): string[] {
  return (line.match(/(?:'[^']*'|\\.|[^\s'\\])+/g) ?? []).map((word) => word.replace(/'([^']*)'|\\(.)/g, "$1$2"));
}

function missingPrograms(repo: Repo, commandLine: string): string[] {
  const [program = "", ...rest] = wordsOf(commandLine);
  return [
    ...(findProgram(repo, program) ? [] : [program]),
    ...rest.filter((word) => path.isAbsolute(word) && !entryAt(word)),
  ];
}

/** Whatever would keep a connected client's hooks from firing. */
export async function* clientFaults(repo: Repo, repository: string, client: Client): AsyncGenerator<HookFault> {
  const file = path.join(repository, client.hooksFile);
  const kind = `${client.name}-hooks`;
  const next = { id: "init-again", why: "Write the hooks again", argv: ["init", "--agent", client.name] };
  const lookAgain = { ...RUN_DOCTOR, why: "Look again once it is put right" };
  try {
    const hooks = [...installedHooks(file, client.hooks)];
    const lacking = hooks
      .filter(([spec, handler]) => !handler || (spec.blockOnFailure && handler.onFailure !== "block"))
      .map(([{ event }]) => event);
    const missing = [
      ...new Set(hooks.flatMap(([, handler]) => (handler ? missingPrograms(repo, handler.command) : []))),
    ];
    if (lacking.length > 0) yield { kind, next, message: `${file} lacks Hedgerow's hook for ${some(lacking)}` };
    if (missing.length > 0)
      yield { kind, next, message: `The hooks in ${file} run ${some(missing)}, which no longer exists` };
    for (const message of await client.findSilencers(repo, repository)) yield { kind, message, next: lookAgain };
  } catch (error) {
    yield { kind, message: asRefusal(error).message, next: lookAgain };
  }
  for (const { worktree } of client.name === "codex" ? await openSessions(repo.store) : []) {
    if (lacksCodexFolder(repository, worktree))
      yield {
        kind,
        message: `${worktree} has no .codex folder, so Codex runs no hooks there`,
        fix: async () => addCodexFolder(repository, worktree),
      };
  }
}

/** Undefined when the Git hooks were never asked for. */
export async function gitHookFaults(repo: Repo): Promise<HookFault[] | undefined> {
  const plan = await planGitHooks(repo, repo.launcher);
  if (!hasGitHooks(plan)) return undefined;
  const checks = plan.edits.flatMap(({ before }) => before?.match(/^.*(?= git-hook pre-commit)/m) ?? []);
  const misplaced =
    changesGitConfig(plan) || plan.edits.some(({ before, after }) => (before === undefined) !== (after === undefined));
  const missing = checks.flatMap((line) => missingPrograms(repo, line));
  const message = misplaced
    ? "The Git hooks or core.hooksPath have changed, so Git would skip Hedgerow's checks"
    : `The Git hooks run ${some(missing)}, which no longer exists`;
  return misplaced || missing.length > 0
    ? [
        {
          kind: "git-hooks",
          message,
          next: { id: "init-again", why: "Write the hooks again", argv: ["init", "--git-hooks"] },
        },
      ]
    : [];
}
