import { excerpt } from "../contract/limits.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Folding, Session } from "../ownership/session.ts";
import type { Reader } from "../store/store.ts";
import { type Bounds, expiryFrom, hasLapsed, type Lease, leaseOf, renewLease } from "./lease-table.ts";
import { coveredByAny } from "./pattern.ts";

export const FENCE_CODES = ["STALE_EPOCH", "OUT_OF_SCOPE"] as const;

/** A write to the store for each edit would slow the hook, so a lease is renewed once this much of it is used. */
const RENEW_AFTER = 0.1;

/** A task's name on a command line, where it must not read as an option. */
export function taskWord(task: string): string {
  return task.startsWith("-") ? `./${task}` : task;
}

export function showTaskAction(task: string, why = "See where the task stands"): NextAction {
  return { id: "show-task", why, argv: ["task", "show", taskWord(task)] };
}

export function withinBounds({ scope, exclude }: Bounds, folding: Folding): (path: string) => boolean {
  const [isInScope, isExcluded] = [coveredByAny(scope, folding), coveredByAny(exclude, folding)];
  return (path) => isInScope(path) && !isExcluded(path);
}

/** Those of the paths that the lease does not let its holder write. */
export function outsideLease({ bounds, strays }: Lease, folding: Folding, paths: readonly string[]): string[] {
  const [isWithin, mayBePutBack] = [withinBounds(bounds, folding), new Set(strays)];
  return paths.filter((path) => !isWithin(path) && !mayBePutBack.has(path));
}

/** In a task's session, refuses a write without a live lease or outside the scope. Any other session passes. */
export async function requireLease(
  reader: Reader,
  session: Session,
  paths: readonly string[],
  { isPush = false } = {},
): Promise<void> {
  const lease = await leaseOf(reader, session.session_id);
  if (!lease || (isPush && lease.state === "accepted")) return;
  if (lease.state !== "held" || hasLapsed(lease, await reader.clock())) throw leaseRefusal(lease);
  const outside = outsideLease(lease, session.folding, paths);
  if (outside.length > 0) throw scopeRefusal(lease, outside);
}

export function leaseRefusal({ task, state, epoch }: Lease): Refusal {
  const cause = {
    offered: `The task ${task} has not been started. Run the \`task start\` line of its packet first`,
    held: `The lease on the task ${task} has run out. Stop working on it; the work so far is kept`,
    ended: `The lease on the task ${task} has ended. Stop working on it; the work so far is kept`,
    accepted: `The task ${task} is accepted, so its work no longer changes`,
  }[state];
  return new Refusal("STALE_EPOCH", cause, { details: { task, fencing_epoch: epoch }, next: [showTaskAction(task)] });
}

export function describeBounds({ scope, exclude }: Bounds): string {
  const names = (resources: Bounds["scope"]): string => some(resources.map(({ resource }) => resource));
  if (scope.length === 0) return "nothing";
  return exclude.length === 0 ? names(scope) : `${names(scope)}, but not ${names(exclude)}`;
}

export function scopeRefusal({ task, bounds }: Lease, paths: readonly string[]): Refusal {
  return new Refusal(
    "OUT_OF_SCOPE",
    `The task ${task} may write ${describeBounds(bounds)}, and ${some(paths)} is outside that. If the task needs it, report BLOCKED and say why`,
    { details: { task, ...excerpt("paths", paths) }, next: [showTaskAction(task, "See the task's scope")] },
  );
}

/** A worker's activity keeps its lease alive. Returns the lease, if the session has one. */
export async function noteActivity(repo: Repo, { session_id }: Session): Promise<Lease | undefined> {
  const lease = await leaseOf(repo.store, session_id);
  if (lease?.state !== "held" || lease.runner) return lease;
  if (lease.expires_at < expiryFrom(await repo.store.clock(), lease.seconds * (1 - RENEW_AFTER)))
    await repo.store.write((tx) => renewLease(tx, lease));
  return lease;
}
