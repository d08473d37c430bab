import { newId } from "../contract/ids.ts";
import { sha256Of } from "../host/sha256.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Attempt } from "./attempt.ts";
import type { Start } from "./base.ts";
import { hashContext } from "./context.ts";
import { readHandoff } from "./health/rotation.ts";
import { hashInputs, inputsAmong } from "./inputs.ts";
import { writePacket } from "./packet.ts";
import { checksOf, type Plan } from "./plan/plan.ts";
import type { PlannedTask } from "./plan/spec.ts";
import type { OpenedSession } from "./task-session.ts";
import { attemptOf, type TaskRecord } from "./task-table.ts";
import { changedPaths, observeWork, type Work } from "./work.ts";

export interface Terms extends Start {
  model?: string;
  policy?: Attempt["model"]["policy"];
  idempotencyKey?: string;
  /** Set when this process launches the worker. */
  launch?: { agent: string; client: string | null; version: string; sandboxed: boolean };
}

/** What a dispatch settles before it makes a session. */
export interface Order {
  plan: Plan;
  task: PlannedTask;
  record: TaskRecord;
  last: Attempt | undefined;
  terms: Terms;
  brief: string;
  model: Attempt["model"];
}

export interface Frozen {
  attempt: Attempt;
  packet: string;
  /** What earlier attempts left changed. */
  changed: string[];
}

type Found = Pick<Work, "head" | "committed" | "uncommitted" | "conflicted"> & Partial<Pick<Work, "operation">>;

const NOT_YET = { start: null, conversation: null, health: [], report: null, audit: null, failure: null };

/** Fixes all that the next attempt is judged by, and writes its packet. Nothing is stored yet. */
export async function freezeAttempt(repo: Repo, order: Order, opened: OpenedSession): Promise<Frozen> {
  const { plan, record, last, terms, brief, model } = order;
  const { spec, sha256 } = order.task;
  const [{ task }, { launch }, { session }] = [spec, terms, opened];
  const { session_id, branch, worktree, folding } = session;
  const resumes = last?.session_id === session_id;
  const base = opened.base ?? (resumes ? last.base : session.base_revision);
  const [work, inputs]: [Found, Attempt["inputs"]] = await Promise.all([
    opened.isNew && !opened.setupOutput
      ? { head: base, committed: [], uncommitted: [], conflicted: [] }
      : observeWork(repo, { task, session_id, base }),
    hashInputs(repo, session, spec, base),
  ]);
  const frozenPlan = { ...spec, verify: checksOf(plan, spec) };
  const context = {
    task,
    attempt: record.attempt + 1,
    plan: frozenPlan,
    session_id,
    base,
    head: work.head,
    inputs,
    model,
  };
  const undelivered = {
    ...context,
    dispatched_at: repo.now().toISOString(),
    plan_sha256: sha256,
    branch,
    target: terms.target,
    upstream: terms.upstream,
    inputs_left_changed: inputsAmong(spec, folding, changedPaths(work)),
    client: launch?.client ?? null,
    client_version: launch?.version ?? "unknown",
    context_sha256: hashContext(context),
    launch: launch ? { sandboxed: launch.sandboxed, ending: null } : null,
    ...NOT_YET,
  };
  const packet = writePacket({
    attempt: undelivered,
    worktree,
    resumes,
    brief,
    findings: await findingsFor(repo, record),
    conflicts: [...new Set([...opened.conflicts, ...work.conflicted])],
    operation: work.operation,
    handoff: last && (await readHandoff(repo, plan.records, last)),
  });
  const message_id = newId(repo);
  const delivery = {
    message_id,
    payload_sha256: sha256Of(packet),
    idempotency_key: terms.idempotencyKey ?? message_id,
  };
  return { attempt: { ...undelivered, delivery }, packet, changed: changedPaths(work) };
}

/** An interruption says nothing about the work, so the findings are those of the attempt before it. */
async function findingsFor(repo: Repo, { task, attempt, memory }: TaskRecord): Promise<string[]> {
  for (let number = attempt; number > (memory.reopened_at ?? 0); number--) {
    const { failure } = (await attemptOf(repo.store, { task, attempt: number })) ?? {};
    if (!failure || failure.cause === "interrupted") continue;
    const told = (memory.evidence ?? []).filter((evidence) => evidence.attempt >= number);
    return [...failure.findings, ...told.map(({ text }) => `The coordinator adds: ${text}`)];
  }
  return [];
}
