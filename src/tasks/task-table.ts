import { logEvent } from "../store/events.ts";
import type { Reader, Store, Transaction } from "../store/store.ts";
import type { Attempt, AttemptId } from "./attempt.ts";
import type { TaskState } from "./lifecycle.ts";

export interface TaskRow {
  task: string;
  state: TaskState;
  /** The number of the latest attempt, or 0. */
  attempt: number;
  retries_used: number;
  session_id: string | null;
  /** A branch that holds this commit holds the accepted work. Null until then, and for a read-only task. */
  proof_commit: string | null;
  /** Of the plan that was accepted. */
  plan_sha256: string | null;
}

/** What a task carries from one attempt to the next. */
export interface Memory {
  /** The main checkout's uncommitted changes at the first attempt, each with its signature. */
  main_baseline?: [path: string, signature: string][];
  /** What `setup` changed in the task's worktree, each with its digest. */
  setup_output?: [path: string, digest: string][];
  owner_edits?: string[];
  /** What each retry was told. */
  evidence?: { attempt: number; text: string }[];
  /** The attempt at which it was last reopened. Failures up to there no longer count. */
  reopened_at?: number;
}

export interface TaskRecord extends TaskRow {
  memory: Memory;
}

const COLUMNS = "task, state, attempt, retries_used, session_id, proof_commit, plan_sha256";

export function untouchedTask(task: string): TaskRecord {
  return {
    task,
    state: "queued",
    attempt: 0,
    retries_used: 0,
    session_id: null,
    proof_commit: null,
    plan_sha256: null,
    memory: {},
  };
}

export async function storedTask(reader: Reader, task: string): Promise<TaskRecord | undefined> {
  const row = await reader.get<TaskRow & { memory: string }>(
    `SELECT ${COLUMNS}, memory FROM tasks WHERE task = ?`,
    task,
  );
  return row && { ...row, memory: JSON.parse(row.memory) };
}

export async function taskRecord(reader: Reader, task: string): Promise<TaskRecord> {
  return (await storedTask(reader, task)) ?? untouchedTask(task);
}

export async function taskRows(reader: Reader): Promise<Map<string, TaskRow>> {
  return new Map((await reader.all<TaskRow>(`SELECT ${COLUMNS} FROM tasks`)).map((row) => [row.task, row]));
}

export async function putTask(tx: Transaction, record: TaskRecord): Promise<TaskRecord> {
  const { task, state, attempt, retries_used, session_id, proof_commit, plan_sha256, memory } = record;
  await tx.run(
    `INSERT INTO tasks (${COLUMNS}, memory, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (task) DO UPDATE SET state = excluded.state, attempt = excluded.attempt, retries_used = excluded.retries_used,
       session_id = excluded.session_id, proof_commit = excluded.proof_commit, plan_sha256 = excluded.plan_sha256,
       memory = excluded.memory, updated_at = excluded.updated_at`,
    ...[task, state, attempt, retries_used, session_id, proof_commit, plan_sha256, JSON.stringify(memory), tx.now],
  );
  return record;
}

export function remember(store: Store, task: string, change: (memory: Memory) => Memory): Promise<TaskRecord> {
  return store.write(async (tx) => {
    const record = await taskRecord(tx, task);
    return putTask(tx, { ...record, memory: { ...record.memory, ...change(record.memory) } });
  });
}

export function setProofCommit(tx: Transaction, { task, proof_commit }: TaskRow, commit: string): Promise<void> {
  return tx.run("UPDATE tasks SET proof_commit = ? WHERE task = ? AND proof_commit = ?", commit, task, proof_commit);
}

export function logTaskEvent(
  tx: Transaction,
  { task, attempt, session_id }: Pick<TaskRow, "task" | "attempt" | "session_id">,
  kind: string,
  data: Record<string, unknown> = {},
): Promise<void> {
  return logEvent(tx, session_id, `task.${kind}`, { task, attempt, ...data });
}

export async function attemptOf(reader: Reader, { task, attempt }: AttemptId): Promise<Attempt | undefined> {
  const row = await reader.get<{ record: string }>(
    "SELECT record FROM attempts WHERE task = ? AND attempt = ?",
    task,
    attempt,
  );
  return row && JSON.parse(row.record);
}

/** For a task whose state shows that it was dispatched. */
export async function knownAttempt(reader: Reader, id: AttemptId): Promise<Attempt> {
  const attempt = await attemptOf(reader, id);
  if (attempt) return attempt;
  throw new Error(`The store has no attempt ${id.attempt} at ${id.task}`);
}

/** Oldest first. */
export async function attemptsOf(reader: Reader, task: string): Promise<Attempt[]> {
  const rows = await reader.all<{ record: string }>(
    "SELECT record FROM attempts WHERE task = ? ORDER BY attempt",
    task,
  );
  return rows.map(({ record }) => JSON.parse(record));
}

export async function putAttempt(tx: Transaction, attempt: Attempt): Promise<Attempt> {
  await tx.run(
    "INSERT INTO attempts (task, attempt, record) VALUES (?, ?, ?) ON CONFLICT (task, attempt) DO UPDATE SET record = excluded.record",
    ...[attempt.task, attempt.attempt, JSON.stringify(attempt)],
  );
  return attempt;
}

/** Hooks, the worker and the runner each add to an attempt, so a change starts from what is stored now. */
export async function amendAttempt(
  tx: Transaction,
  id: AttemptId,
  change: (attempt: Attempt) => Partial<Attempt>,
): Promise<Attempt> {
  const attempt = await knownAttempt(tx, id);
  return putAttempt(tx, { ...attempt, ...change(attempt) });
}
