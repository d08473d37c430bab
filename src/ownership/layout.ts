import fs from "node:fs";
import path from "node:path";
import { CONFIG_FILE, type Config, parseConfig } from "../contract/config.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { HEADS } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { isOn, readSettings, type Settings } from "../git/settings.ts";
import { ifPresent, realPath } from "../host/files.ts";
import { inRepository, type Repo } from "./repo.ts";
import type { Session } from "./session.ts";
import { openSessions } from "./session-table.ts";

/** The repository as a whole, whichever worktree the caller is in. */
export interface Layout {
  /** The main checkout, or the Git folder of a bare repository. */
  repository: string;
  settings: Settings;
  config: Config;
  /** Where worktrees go unless told otherwise. */
  worktreeRoot: string;
}

export async function readLayout(repo: Repo): Promise<Layout> {
  const { repository, settings } = await findRepository(repo);
  const config = await readConfig(repo, repository);
  return { repository, settings, config, worktreeRoot: worktreeRootOf(repo, repository, config) };
}

export function worktreeRootOf({ env }: Repo, repository: string, config: Config): string {
  const configured = config.worktree_root?.replace(/^~(?=\/|$)/, () => env.HOME ?? "~");
  return realPath(path.resolve(repository, configured ?? `${repository}.worktrees`));
}

export async function findRepository(repo: Repo): Promise<Pick<Layout, "repository" | "settings">> {
  const settings = await readSettings(inRepository(repo));
  return { repository: await findMainCheckout(repo, settings), settings };
}

async function findMainCheckout({ here, store }: Repo, settings: Settings): Promise<string> {
  const { commonDir } = here;
  const configured = settings.get("core.worktree");
  if (here.gitDir === commonDir && here.worktree) return here.worktree;
  if (isOn(settings, "core.bare")) return commonDir;
  if (configured) return realPath(path.resolve(commonDir, configured));
  if (path.basename(commonDir) === ".git") return path.dirname(commonDir);
  // With --separate-git-dir, Git itself does not record the main checkout.
  return (await openSessions(store)).find((session) => session.common_dir === commonDir)?.repository ?? commonDir;
}

/** The configuration that judges a session, without the Git call that finds the main checkout. */
export async function readConfigFor(repo: Repo, session: Session): Promise<Config> {
  return readConfig(
    repo,
    session.common_dir === repo.here.commonDir ? session.repository : (await findRepository(repo)).repository,
  );
}

/** Never reads a session's worktree, so that a worker cannot change the rules that judge it. */
export async function readConfig(repo: Repo, repository: string): Promise<Config> {
  if (repository === repo.here.commonDir) {
    const atHead = await readCommittedConfig(repo, "HEAD");
    return atHead?.target
      ? { ...((await readCommittedConfig(repo, HEADS + atHead.target)) ?? atHead), target: atHead.target }
      : (atHead ?? {});
  }
  const file = path.join(repository, CONFIG_FILE);
  const found = ifPresent(() => fs.statSync(file, { throwIfNoEntry: false }));
  if (!found) return {};
  if (!found.isFile()) throw new Refusal("INVALID_CONFIG", `${file} is not a file`, { details: { file } });
  enforceLimit("config_bytes", found.size);
  return parseConfig(fs.readFileSync(file), file);
}

async function readCommittedConfig(repo: Repo, revision: string): Promise<Config | undefined> {
  const source = `${revision}:${CONFIG_FILE}`;
  const { status, stdout } = await git(inRepository(repo), ["cat-file", "blob", source], { expect: [0, 128] });
  return status === 0 ? parseConfig(stdout, source) : undefined;
}
