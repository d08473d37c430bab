import path from "node:path";
import type { Config } from "../contract/config.ts";
import { Refusal } from "../contract/refusal.ts";
import { findHiddenEdits, readUnwatchedEntries } from "../git/index-file.ts";
import { type GitOperation, operationInProgress } from "../git/operation.ts";
import { sortedPaths } from "../git/records.ts";
import { HEADS, listRefs } from "../git/refs.ts";
import { gitLines } from "../git/run.ts";
import { readSettings, subsections } from "../git/settings.ts";
import { readStatus } from "../git/status.ts";
import { entryAt } from "../host/files.ts";
import { type RunningProcess, strangersIn } from "../host/processes.ts";
import { observePresence, type Presence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { disposableOf } from "../workspace/disposable.ts";
import { findNestedWork, findShelvedWork, type NestedWork } from "./nested.ts";
import { type Integration, proveIntegration } from "./proof.ts";

/** What Git says of a worktree that it can read. */
export interface WorktreeFacts {
  head: string | undefined;
  branch: string | undefined;
  changed: string[];
  ignored: string[];
  nested: NestedWork[];
}

export interface Observation {
  session: Session;
  presence: Presence;
  /** The branch's commit, unless the branch is gone. */
  tip: string | undefined;
  integration: Integration | undefined;
  /** Undefined when the worktree is not healthy, and a refusal when Git could not read it. */
  worktree: WorktreeFacts | Refusal | undefined;
  operation: GitOperation | undefined;
  locked: boolean;
  /** Where an unproven branch may have been merged. */
  remote: string | undefined;
  stashes: string[];
  processes: RunningProcess[];
  disposable: readonly string[];
}

export interface ObserveOptions {
  config: Config;
  integratedRevision?: string;
  /** For a discard, which needs no proof. */
  skipProof?: boolean;
}

/** Gathers every fact that retiring a session depends on. It changes nothing. */
export async function observeSession(repo: Repo, session: Session, options: ObserveOptions): Promise<Observation> {
  const presence = observePresence(repo.here.commonDir, session);
  const { adminDir, folder } = presence;
  const disposable = disposableOf(options.config);
  const [branch, processes, worktree, operation] = await Promise.all([
    observeBranch(inRepository(repo), session, options),
    // Before Git is started in the worktree, where it would be one of them.
    folder ? strangersIn(folder) : [],
    presence.state === "healthy" && adminDir
      ? observeWorktree(inWorktree(repo, session.worktree), adminDir, disposable).catch(keepGitFailure)
      : undefined,
    adminDir ? operationInProgress(inRepository(repo), adminDir) : undefined,
  ]);
  const locked = adminDir !== undefined && entryAt(path.join(adminDir, "locked")) !== undefined;
  return { session, presence, ...branch, worktree, operation, locked, processes, disposable };
}

function keepGitFailure(error: unknown): Refusal {
  if (error instanceof Refusal && error.code === "GIT_COMMAND_FAILED") return error;
  throw error;
}

async function observeWorktree(scope: Repo, adminDir: string, disposable: readonly string[]): Promise<WorktreeFacts> {
  const [status, unwatched] = await Promise.all([
    readStatus(scope, { ignored: true, lenient: true }),
    readUnwatchedEntries(scope),
  ]);
  const [hidden, nested, shelved] = await Promise.all([
    findHiddenEdits(scope, unwatched),
    findNestedWork(scope, status, unwatched, disposable),
    findShelvedWork(scope, adminDir, unwatched),
  ]);
  return {
    head: status.head,
    branch: status.branch,
    changed: sortedPaths([...status.changes.map((change) => change.path), ...hidden]),
    ignored: status.ignored,
    nested: [...nested, ...shelved],
  };
}

async function observeBranch(
  scope: Repo,
  session: Session,
  options: ObserveOptions,
): Promise<Pick<Observation, "tip" | "integration" | "remote" | "stashes">> {
  const refs = await listRefs(scope, [HEADS + session.branch, STASH]);
  const tip = refs.find(({ name }) => name === HEADS + session.branch)?.sha;
  const [integration, stashes] = await Promise.all([
    tip && !options.skipProof ? proveIntegration(scope, session.target, tip, options.integratedRevision) : undefined,
    refs.some(({ name }) => name === STASH) ? stashesOn(scope, session) : [],
  ]);
  const remote = integration?.by === "unproven" ? await likelyRemote(scope, session.target) : undefined;
  return { tip, integration, remote, stashes };
}

async function likelyRemote(scope: Repo, target: string): Promise<string | undefined> {
  const settings = await readSettings(scope);
  const remotes = subsections(settings, "remote", "url");
  return [settings.get(`branch.${target}.remote`), "origin", ...remotes].find((name) => name && remotes.includes(name));
}

const STASH = "refs/stash";

/** A stash's commit names the branch that it was made on, even when its entry was given another message. */
async function stashesOn(scope: Repo, { branch }: Session): Promise<string[]> {
  const entries = await gitLines(scope, ["log", "--walk-reflogs", "--no-show-signature", "--format=%s", STASH, "--"]);
  return entries.flatMap((subject, index) =>
    subject.startsWith(`WIP on ${branch}:`) || subject.startsWith(`On ${branch}:`) ? [`stash@{${index}}`] : [],
  );
}
