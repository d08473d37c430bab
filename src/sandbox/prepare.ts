import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../contract/context.ts";
import { readLooseBranch } from "../git/locate.ts";
import { listBranchCopies, preferredCopy } from "../git/refs.ts";
import { readSettings, type Settings } from "../git/settings.ts";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import { findProgram, shellLine } from "../host/programs.ts";
import { markConfined, sandboxPath } from "../ownership/confinement.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { openSessions } from "../ownership/session-table.ts";
import { readOnly, writable } from "./binds.ts";
import type { Host, Launch } from "./bubblewrap.ts";
import { mountClientHooks } from "./client-hooks.ts";
import { requireNoCommandFrom } from "./git-commands.ts";
import { submodulesOf } from "./host-index.ts";
import { INSIDE, type Mount, planMounts } from "./mounts.ts";
import type { Policy } from "./policy.ts";
import { fillPrivateGit, type GitSeed, mountPrivateGit } from "./private-git.ts";
import { knownHost, unavailable } from "./probe.ts";
import { findRuntime, type Runtime } from "./runtime.ts";
import { placeHooks } from "./user-hooks.ts";
import { worktreeMounts } from "./worktree-mounts.ts";

export interface Request extends Pick<GitSeed, "worktree" | "adminDir" | "head" | "branch" | "index"> {
  session: Session;
  policy: Policy;
  variables: Environment;
  /** The command's first word, and the folder that it starts in. */
  program: string;
  cwd: string;
}

/** A sandbox that is ready to launch. It is plain data, so that it can be launched again to recover its commits. */
export type Prepared = Pick<Launch, "host" | "mounts" | "env" | "cwd" | "network" | "program" | "hostCwd">;

export interface Checked {
  host: Host;
  runtime: Runtime;
  secret: string[];
  program: string;
  settings: Settings;
  submodules: string[];
  hooks: ReturnType<typeof placeHooks>;
}

/** Finds all that is needed, or refuses. Nothing of the session is touched yet. */
export async function checkRequest(repo: Repo, request: Request): Promise<Checked> {
  const { commonDir } = repo.here;
  const { session, worktree, policy } = request;
  // Unconfined, or the settings would show Hedgerow's own stand-in for the hooks path.
  const settings = readSettings({ ...inWorktree(repo, worktree), confined: false });
  const facts = Promise.all([settings, submodulesOf(inWorktree(repo, worktree), request.adminDir)]);
  // Git works while the rest is found, and its failure is raised where it is awaited.
  facts.catch(() => {});
  const host = await knownHost(repo);
  const worktrees = [worktree, ...(await openSessions(repo.store)).map((other) => other.worktree)];
  const secret = [
    ...new Set([
      session.repository,
      commonDir,
      session.worktree_root,
      ...worktrees,
      realPath(repo.env.HOME || "/root"),
    ]),
  ].filter((folder) => folder !== "/" && entryAt(folder));
  const writableFolders = [...worktrees, sandboxPath(commonDir)];
  const isWritable = (file: string): boolean => writableFolders.some((folder) => isWithin(folder, file));
  const runtime = await findRuntime(repo, policy, secret, isWritable);
  const program = locateProgram(repo, request, runtime);
  const [, submodules] = await facts;
  requireNoCommandFrom(worktree, await settings);
  const hooks = placeHooks(repo, await settings, worktree, isWritable);
  return { host, runtime, secret, program, settings: await settings, submodules, hooks };
}

function locateProgram(repo: Repo, { program, cwd, worktree, policy }: Request, runtime: Runtime): string {
  if (program === "hedgerow" || runtime.tools.has(program)) return `${INSIDE.bin}/${program}`;
  const found = findProgram({ ...repo, cwd, env: { PATH: runtime.path.join(path.delimiter) } }, program);
  const isMounted = (file: string): boolean =>
    isWithin(worktree, file) || runtime.mounts.some(({ target }) => isWithin(target, file));
  if (found && isMounted(realPath(found))) return isMounted(found) ? found : realPath(found);
  const how = findProgram({ ...repo, cwd }, program)
    ? `is not inside the sandbox. Add it with --tool ${program}${policy.runtime === "strict" ? ", or use --runtime-policy compatibility" : ""}`
    : "was not found. Install it, or put it on PATH";
  throw unavailable(`tool:${program}`, `The program ${program} ${how}`, [
    { id: "read-help", why: "See the options", argv: ["session", "run", "--help"] },
  ]);
}

export async function targetTip(repo: Repo, { target }: Session): Promise<string | undefined> {
  return (
    readLooseBranch(repo.here.commonDir, target) ??
    preferredCopy(await listBranchCopies(inRepository(repo), target), target)?.sha
  );
}

/** The sandbox can be started at once, but its command only after `furnish`. */
export function prepare(
  repo: Repo,
  request: Request,
  checked: Checked,
  runFolder: string,
  more: { writable?: string[]; mounts?: Mount[]; env?: Environment },
): { prepared: Prepared; furnish: () => Promise<void> } {
  const { commonDir } = repo.here;
  const { session, worktree, policy, adminDir } = request;
  const { host, runtime, secret, program, settings, submodules, hooks } = checked;
  markConfined(adminDir, policy.network);

  const clientHooks = mountClientHooks(session.repository, runFolder);
  const seed: GitSeed = {
    ...request,
    target: session.target,
    settings,
    hooksPath: hooks.hooksPath,
    insideAt: clientHooks.length > 0 ? commonDir : INSIDE.git,
  };
  const gitMounts = mountPrivateGit(repo, runFolder, seed);
  const files = path.join(runFolder, "files");

  // A check must not find a home that the session it judges has furnished.
  const homes =
    worktree === session.worktree
      ? {
          [INSIDE.home]: sandboxPath(commonDir, session.session_id, "home"),
          [INSIDE.sharedHome]: sandboxPath(commonDir, "shared-home"),
        }
      : { [INSIDE.home]: sandboxPath(commonDir, "check-home") };
  for (const home of Object.values(homes)) fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  const own = [
    ...worktreeMounts(worktree, [...submodules, ...hooks.guarded], more.writable),
    ...Object.entries(homes).flatMap(([target, source]) => writable(source, target)),
    ...readOnly(files, INSIDE.files),
    ...OWN_FILE_LINKS,
    ...gitMounts,
    ...hooks.mounts,
    ...clientHooks,
    ...(more.mounts ?? []),
  ];
  const env = {
    HOME: INSIDE.home,
    USER: "hedgerow",
    SHELL: `${INSIDE.bin}/${checked.runtime.tools.has("bash") ? "bash" : "sh"}`,
    TMPDIR: "/tmp",
    XDG_CACHE_HOME: `${INSIDE.home}/.cache`,
    PATH: runtime.path.join(":"),
    GIT_CONFIG_SYSTEM: `${INSIDE.files}/gitconfig`,
    HEDGEROW_SANDBOX: INSIDE.socket,
    HEDGEROW_SHARED_HOME: INSIDE.sharedHome,
    ...policy.env,
    ...request.variables,
    ...more.env,
  };

  const prepared = {
    host,
    mounts: planMounts({ runtime: runtime.mounts, own, secret }),
    env,
    cwd: request.cwd,
    network: policy.network,
    program,
    hostCwd: worktree,
  };
  const furnish = async (): Promise<void> => {
    fillPrivateGit(repo, runFolder, seed, await targetTip(repo, session));
    writeOwnFiles(repo, files);
  };
  return { prepared, furnish };
}

const OWN_FILE_LINKS = [`${INSIDE.bin}/hedgerow`, "/etc/passwd", "/etc/group"].map(
  (target): Mount => ({ kind: "link", source: `${INSIDE.files}/${path.basename(target)}`, target }),
);

/** The `hedgerow` command, and a user database that names nobody else. */
function writeOwnFiles({ launcher }: Repo, folder: string): void {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  fs.writeFileSync(`${folder}/hedgerow`, `#!/bin/sh\nexec ${shellLine(launcher)} "$@"\n`, { mode: 0o755 });
  fs.writeFileSync(`${folder}/passwd`, `hedgerow:x:${uid}:${gid}::${INSIDE.home}:/bin/sh\n`);
  fs.writeFileSync(`${folder}/group`, `hedgerow:x:${gid}:\n`);
}
