import { deleteLease, setLeaseState } from "../claims/lease-table.ts";
import type { Repo } from "../ownership/repo.ts";
import { describeFailure, failAttempt } from "./failure.ts";
import { revoked } from "./lease.ts";
import { allows } from "./lifecycle.ts";
import type { Site } from "./site.ts";
import { isElsewhere, releaseScope } from "./task-session.ts";
import { attemptOf, logTaskEvent, type TaskRecord, taskRecord } from "./task-table.ts";
import { moveTask, requireState } from "./transition.ts";
import { observeWorkIfAble } from "./work.ts";
import { endWorker } from "./worker-processes.ts";
import { requireNoWriter } from "./writers.ts";

/** Gives a task up. Its session stays, with its work and without its claims. */
export async function stopTask(repo: Repo, site: Site, record: TaskRecord): Promise<TaskRecord> {
  requireState(record, "stop");
  const { records } = site;
  const attempt = await attemptOf(repo.store, record);
  // A worker that was started by hand is not Hedgerow's to end.
  if (attempt && !attempt.launch) await requireNoWriter(repo, records, attempt);
  const failure =
    attempt &&
    allows("revoke", record.state) &&
    (await describeFailure(
      repo,
      records,
      attempt,
      await observeWorkIfAble(repo, attempt),
      revoked("the task was stopped"),
    ));
  // Stopped first, or the runner would take its worker's end for a crash and launch another.
  const stopped = await repo.store.write(async (tx) => {
    if (attempt && failure) await failAttempt(repo, tx, attempt, "revoke", failure);
    const moved = await moveTask(tx, record, "stop");
    await releaseScope(repo, tx, moved);
    if (moved.session_id !== null) await setLeaseState(tx, moved.session_id, "ended");
    return moved;
  });
  // Another host ends its own worker, at its next heartbeat.
  const isOurs = attempt?.launch && !(await isElsewhere(repo, attempt));
  if (isOurs && (await endWorker(records, attempt)).length > 0) await requireNoWriter(repo, records, attempt);
  return stopped;
}

/** Makes a stopped task's session an ordinary one, which no lease fences. */
export function unbindSession(repo: Repo, record: TaskRecord): Promise<void> {
  return repo.store.write(async (tx) => {
    const { state, session_id } = await taskRecord(tx, record.task);
    if (state !== "stopped" || session_id === null) return;
    await deleteLease(tx, session_id);
    await logTaskEvent(tx, record, "unbound");
  });
}
