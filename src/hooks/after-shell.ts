import path from "node:path";
import { unlandedCommits } from "../changes/unlanded.ts";
import { isCovered, standingOf } from "../claims/authorize.ts";
import { type Claimant, claimantOf } from "../claims/claimant.ts";
import { type Conflict, conflictRefusal } from "../claims/conflict.ts";
import { leaseRefusal, noteActivity, outsideLease, scopeRefusal } from "../claims/fence.ts";
import type { AgentEvent } from "../clients/event.ts";
import { newId } from "../contract/ids.ts";
import { some } from "../contract/wording.ts";
import { pathsOfCommits } from "../git/history.ts";
import { operationInProgress } from "../git/operation.ts";
import { sortedPaths } from "../git/records.ts";
import { readStatus } from "../git/status.ts";
import { readText, replaceFile } from "../host/files.ts";
import { agentStateOf } from "../ownership/agent-table.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { recordCaller } from "./agent-process.ts";
import { staleAmong } from "./freshness.ts";
import { claimForEditing } from "./take.ts";

const LISTED = 10;

/** An agent that was started elsewhere takes a session over by changing into its folder, with no start event there. */
export async function afterShell(
  repo: Repo,
  session: Session,
  client: string,
  event: AgentEvent,
): Promise<string | undefined> {
  if ((await agentStateOf(repo.store, session.session_id)) === "orphaned")
    await recordCaller(repo, session, client, event);
  // From out here, what that merge has brought in cannot be told from the agent's work. Its commit is checked.
  if (repo.sandboxIsMidOperation) return undefined;
  return settleShellWrites(repo, await claimantOf(repo, session));
}

/** Claims the free paths that a shell call changed. Returns what to tell the agent about the held and the stale, if there are any. */
async function settleShellWrites(scope: Repo, claimant: Claimant): Promise<string | undefined> {
  const { changed, markSeen } = await changedPaths(scope, claimant);
  const lease = await noteActivity(scope, claimant);
  if (lease && lease.state !== "held")
    return changed.length > 0 ? `Hedgerow: ${leaseRefusal(lease).message}.` : undefined;
  // Claiming a stray write would hold up the task that the path belongs to.
  const strays = new Set(lease && outsideLease(lease, claimant.folding, changed));
  const allowed = changed.filter((name) => !strays.has(name));
  const standings = await scope.store.read((reader) => standingOf(reader, claimant, allowed, "write"));
  const unclaimed = standings.filter((standing) => !isCovered(standing)).map((standing) => standing.path);
  const conflicts =
    unclaimed.length === 0 ? [] : await scope.store.write((tx) => claimForEditing(scope, tx, claimant, unclaimed));
  markSeen?.();
  const held = new Set(conflicts.map(({ wanted }) => wanted.resource));
  const stale = await staleAmong(
    scope,
    claimant,
    unclaimed.filter((name) => !held.has(name)),
  );
  const sync = scope.sandboxFolder ? `git merge --autostash ${claimant.target}` : "hedgerow session sync";
  const outdated = `Hedgerow: ${claimant.target} has changed ${some(stale)} since you last took it in. Run \`${sync}\` before you go on.`;
  const notices = [
    ...(lease && strays.size > 0
      ? [`Hedgerow: ${scopeRefusal(lease, [...strays]).message}. Undo that change, or the audit will fail.`]
      : []),
    ...(await describeHeld(scope, claimant, conflicts)),
    ...(stale.length > 0 ? [outdated] : []),
  ];
  return notices.join("\n") || undefined;
}

async function describeHeld(scope: Repo, claimant: Claimant, conflicts: readonly Conflict[]): Promise<string[]> {
  if (conflicts.length === 0) return [];
  const lines = [];
  for (const conflict of conflicts.slice(0, LISTED))
    lines.push(`- ${(await conflictRefusal(scope.store, claimant, conflict)).message}`);
  return [
    "Hedgerow: this worktree has changes to files that other sessions hold, so they cannot be committed or landed:",
    ...lines,
    ...(conflicts.length > LISTED ? [`- and ${conflicts.length - LISTED} more (see \`hedgerow checkpoint\`)`] : []),
    "Undo those changes, or queue for the files with `hedgerow session claim <path> --wait --sync`.",
  ];
}

/** Uncommitted changes, and the commits made since the last call. Older commits are left alone, since their claims may have been given up on purpose. */
async function changedPaths(scope: Repo, claimant: Claimant): Promise<{ changed: string[]; markSeen?: () => void }> {
  const { gitDir } = scope.here;
  const [{ head, branch, changes }, operation] = await Promise.all([
    readStatus(scope, { committable: true, lenient: true }),
    operationInProgress(scope, gitDir),
  ]);
  // What a merge or rebase has staged is other people's work.
  const uncommitted = changes
    .filter(({ unstaged, untracked }) => !operation || unstaged || untracked)
    .map((change) => change.path);
  const memo = path.join(gitDir, "hedgerow-seen-head");
  const seen = readText(memo) ?? claimant.base_revision;
  // The commits of a branch that the agent is only looking at are not its work.
  if (!head || head === seen || operation || branch !== claimant.branch) return { changed: sortedPaths(uncommitted) };
  const committed = await pathsOfCommits(
    scope,
    await unlandedCommits(scope, claimant, head, [seen, claimant.base_revision], { lenient: true }),
  );
  return {
    changed: sortedPaths([...uncommitted, ...committed]),
    markSeen: () => replaceFile(memo, head, { draft: `${memo}.${newId(scope)}` }),
  };
}
