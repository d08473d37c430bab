import * as v from "valibot";
import { showTaskAction } from "../claims/fence.ts";
import { leaseOf, putLease } from "../claims/lease-table.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { sessionById } from "../ownership/session-table.ts";
import type { Records } from "../records/folder.ts";
import type { Reader, Transaction } from "../store/store.ts";
import { Attempt, type Failure } from "./attempt.ts";
import { evidencePath } from "./evidence.ts";
import { type Fault, fingerprintOf } from "./failure.ts";
import { handoverOf } from "./health/handover-table.ts";
import { handoverFiles } from "./health/rotation.ts";
import { allows, TaskState } from "./lifecycle.ts";
import { boundsOf } from "./plan/spec.ts";
import { reopenTask } from "./retry.ts";
import { readSite } from "./site.ts";
import { stopTask } from "./stop.ts";
import { attemptsOf, logTaskEvent, putAttempt, putTask, taskRecord, untouchedTask } from "./task-table.ts";
import { type Standing, standingOf } from "./transition.ts";

// A task's history travels with its session. Its file does not, and nor does any verdict: the machine that it arrives
// on judges the work by its own plan.

const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export const TravellingTask = v.pipe(
  v.object({
    task: v.pipe(v.string(), v.regex(/^[^./\0][^/\0]*$/, "must be a task's stem")),
    state: TaskState,
    retries_used: Count,
    reopened_at: Count,
    evidence: v.array(v.object({ attempt: Count, text: v.string() })),
    attempts: v.pipe(v.array(Attempt), v.nonEmpty("must not be empty")),
  }),
  v.check(
    ({ task, attempts }) => attempts.every((attempt, index) => attempt.task === task && attempt.attempt === index + 1),
    "must list its own attempts, in order",
  ),
);
export type TravellingTask = v.InferOutput<typeof TravellingTask>;

/** The task that a session works on, if any. */
export async function packTask(reader: Reader, { session_id }: Session): Promise<TravellingTask | null> {
  const lease = await leaseOf(reader, session_id);
  if (!lease) return null;
  const { task, state, retries_used, memory } = await taskRecord(reader, lease.task);
  const { reopened_at = 0, evidence = [] } = memory;
  return { task, state, retries_used, reopened_at, evidence, attempts: await attemptsOf(reader, task) };
}

/** The note that its last worker left, if that one was rotated out. */
export async function noteOfTask(
  reader: Reader,
  records: Records,
  { task, attempts }: TravellingTask,
): Promise<string | undefined> {
  const handover = await handoverOf(reader, { task, attempt: attempts.length });
  return handover && handoverFiles(records, handover.handover_id).handoff_file;
}

/** Stops a task whose session has moved away, so that no run here starts it again. */
export async function leaveTask(repo: Repo, { task }: TravellingTask): Promise<void> {
  const found = await taskRecord(repo.store, task);
  const record = found.state === "accepted" ? await reopenTask(repo, found) : found;
  if (allows("stop", record.state)) await stopTask(repo, await readSite(repo), record);
}

/** Refuses a task that this machine has worked on by itself. `without` is the way to import the work alone. */
export async function requireRoomForTask(
  reader: Reader,
  { task, attempts }: TravellingTask,
  without: NextAction,
): Promise<void> {
  const record = await taskRecord(reader, task);
  const session = record.session_id === null ? undefined : await sessionById(reader, record.session_id);
  const isOwn = ({ delivery }: Attempt, index: number): boolean =>
    delivery.message_id !== attempts[index]?.delivery.message_id;
  const cause = [
    session && session.state !== "closed" && `has a session here, on ${session.branch}`,
    record.state === "accepted" && "is already accepted here",
    (await attemptsOf(reader, task)).some(isOwn) && "has had attempts here that the bundle does not know",
  ].find(Boolean);
  if (cause)
    throw new Refusal("INVALID_TASK_STATE", `The task ${task} ${cause}`, {
      details: standingOf(record),
      next: [showTaskAction(task), without],
    });
}

/** An interruption, so it costs no retry. */
const MOVED: Fault = {
  cause: "interrupted",
  findings: ["The session was moved from another machine"],
  recovery_owner: "coordinator",
};
const MOVE_FAILURE: Failure = {
  ...MOVED,
  fingerprint: fingerprintOf(MOVED),
  evidence: "",
  checkpoint: null,
  rollback: "not-run",
};

/** An attempt as a record only: nothing in it is left that would be run, opened or handed to Git. */
function asHistory(records: Records, session: Session, attempt: Attempt, failure: Failure | null): Attempt {
  const { session_id, branch, target, base_revision } = session;
  const commit = (sha: string): string => (/^[0-9a-f]{40,64}$/.test(sha) ? sha : base_revision);
  return {
    ...attempt,
    ...{ session_id, branch, target, base: base_revision, head: commit(attempt.head) },
    plan: { ...attempt.plan, rollback: null },
    conversation: attempt.conversation && { ...attempt.conversation, transcript: null },
    failure: failure && { ...failure, evidence: evidencePath(records, attempt) },
  };
}

/** Whatever was leased, reported or accepted arrives blocked, and its session is fenced until the next dispatch. */
export async function receiveTask(
  tx: Transaction,
  records: Records,
  session: Session,
  { task, state, retries_used, reopened_at, evidence, attempts }: TravellingTask,
  note: string | null,
): Promise<Standing> {
  const { session_id } = session;
  const isBetweenAttempts = state === "queued" || allows("retry", state);
  const told = note === null ? [] : [{ attempt: attempts.length, text: `The handoff note is ${note}` }];
  const record = await putTask(tx, {
    ...untouchedTask(task),
    ...{ state: isBetweenAttempts ? state : "blocked", attempt: attempts.length, retries_used, session_id },
    memory: { reopened_at, evidence: [...evidence, ...told] },
  });
  for (const attempt of attempts) {
    const isLast = attempt.attempt === record.attempt;
    const failure =
      isLast && record.state !== "queued" ? (isBetweenAttempts && attempt.failure) || MOVE_FAILURE : attempt.failure;
    await putAttempt(tx, asHistory(records, session, attempt, failure));
    if (!isLast) continue;
    const terms = { bounds: boundsOf(attempt.plan), strays: [], seconds: 0, expires_at: tx.now, runner: null };
    await putLease(tx, { session_id, task, epoch: attempt.attempt, state: "ended", ...terms });
  }
  await logTaskEvent(tx, record, record.state, { by: "import" });
  return standingOf(record);
}
