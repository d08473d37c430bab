import { showTaskAction } from "../claims/fence.ts";
import { type Lease, leaseOf } from "../claims/lease-table.ts";
import type { Code } from "../contract/codes.ts";

import { Refusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import { currentSession } from "../ownership/select.ts";
import { sessionById } from "../ownership/session-table.ts";
import { callingConversation } from "./caller.ts";
import { successorOf } from "./health/handover-table.ts";
import { attemptOf, type TaskRow } from "./task-table.ts";

/** The lease of the task that the caller works on: it stands in that task's worktree, or was launched for it. */
export async function callersLease(repo: Repo): Promise<Lease | undefined> {
  const here = await currentSession(repo);
  const launchedFor = repo.env.HEDGEROW_TASK ? repo.env.HEDGEROW_SESSION_ID : undefined;
  return (
    (here && (await leaseOf(repo.store, here.session_id))) ??
    (launchedFor === undefined ? undefined : await leaseOf(repo.store, launchedFor))
  );
}

function onlyAWorker({ task }: Lease): Refusal {
  return new Refusal(
    "NOT_COORDINATOR",
    `This comes from the worker of the task ${task}, and a worker only works and reports. The coordinator runs it from the main checkout`,
    { details: { task }, next: [showTaskAction(task)] },
  );
}

/** A sandboxed worker is itself launched by `start`, and cannot call that from inside. One that is started by hand may be too. */
export async function requireMayStartAgents(repo: Repo): Promise<void> {
  const lease = await callersLease(repo);
  const launch = lease && (await attemptOf(repo.store, { task: lease.task, attempt: lease.epoch }))?.launch;
  if (lease && launch && !launch.sandboxed) throw onlyAWorker(lease);
}

export async function requireCoordinator(repo: Repo): Promise<void> {
  const lease = await callersLease(repo);
  if (lease) throw onlyAWorker(lease);
  const conversation = callingConversation(repo.env);
  const successor = conversation && (await successorOf(repo.store, conversation.id));
  if (successor)
    throw new Refusal(
      "NOT_COORDINATOR",
      `This conversation has handed over to ${successor}, and no longer coordinates`,
      {
        details: { successor },
        next: [{ id: "list-tasks", why: "It can still read", argv: ["task", "list"] }],
      },
    );
}

/** Refuses, with `code`, a caller that does not stand in the task's worktree. */
export async function requireWorker(repo: Repo, { task, session_id }: TaskRow, code: Code): Promise<void> {
  if (session_id !== null && (await currentSession(repo))?.session_id === session_id) return;
  const session = session_id === null ? undefined : await sessionById(repo.store, session_id);
  const place = session?.state === "active" ? `, ${session.worktree}` : ", and it has none";
  throw new Refusal(code, `Only the worker of ${task} does this, in the task's own worktree${place}`, {
    details: { task, worktree: session?.worktree ?? null },
    next: [showTaskAction(task)],
  });
}

/** For what either may do: a worker, only to its own task. */
export async function requireWorkerOrCoordinator(repo: Repo, task: string): Promise<void> {
  if ((await callersLease(repo))?.task !== task) await requireCoordinator(repo);
}
