import * as v from "valibot";
import { showTaskAction, withinBounds } from "../claims/fence.ts";
import { expiryFrom, putLease } from "../claims/lease-table.ts";
import { covers } from "../claims/pattern.ts";
import { warnings } from "../contract/fields.ts";
import { newId } from "../contract/ids.ts";
import { LIMITS } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { identify } from "../host/identity.ts";
import { sha256Of } from "../host/sha256.ts";
import { readMarkdown } from "../markdown/document.ts";
import { namedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import { namedSession } from "../ownership/select.ts";
import type { Folding } from "../ownership/session.ts";
import { withLock } from "../store/lock.ts";
import { Attempt } from "./attempt.ts";
import { readMainChanges } from "./audit/main-checkout.ts";
import { baseOf } from "./base.ts";
import { freezeModel, hashContext } from "./context.ts";
import { keepEvidence, PACKET_FILE, readEvidence } from "./evidence.ts";
import { readHandoff } from "./health/rotation.ts";
import { hashInputs, inputsAmong } from "./inputs.ts";
import { writePacket } from "./packet.ts";
import { checksOf, type Plan } from "./plan/plan.ts";
import { boundsOf, type PlannedTask, resourcesOf } from "./plan/spec.ts";
import { readTask } from "./plan/task-file.ts";
import { findHolds } from "./readiness.ts";
import { claimScope, openTaskSession } from "./task-session.ts";
import { attemptOf, putAttempt, type TaskRecord, taskRecord } from "./task-table.ts";
import { moveTask, requireState, Standing, standingOf } from "./transition.ts";
import { changedPaths, observeWork } from "./work.ts";

export const Dispatched = v.object({
  ...Standing.entries,
  ...v.pick(Attempt, ["session_id", "branch", "target", "base", "context_sha256", "model", "delivery"]).entries,
  worktree: v.string(),
  packet: v.string(),
  idempotent: v.boolean(),
  warnings,
});
export type Dispatched = v.InferOutput<typeof Dispatched>;

export interface Terms {
  target: string;
  /** The tip of the real target's upstream, if it was fetched. */
  upstream: string | null;
  model?: string;
  policy?: Attempt["model"]["policy"];
  idempotencyKey?: string;
  /** Set when this process launches the worker. */
  launch?: { agent: string; client: string | null; version: string; sandboxed: boolean };
}

/** Hands a queued task to a worker. `plan` must be sound. */
export function dispatchTask(caller: Repo, plan: Plan, task: PlannedTask, terms: Terms): Promise<Dispatched> {
  const { spec } = task;
  const lock = namedLock(caller, `task-${sha256Of(spec.task).slice(0, 32)}`, `the dispatch of ${spec.task}`);
  return withLock(caller, lock, async (repo) => {
    const record = await taskRecord(repo.store, spec.task);
    const last = await attemptOf(repo.store, record);
    if (last && last.delivery.idempotency_key === terms.idempotencyKey) return repeat(repo, plan, record, last);
    requireState(record, "dispatch");
    const brief = briefOf(task);
    const model = freezeModel(terms.model ?? spec.model, terms.launch?.agent ?? spec.agent, terms.policy);
    const start = { target: terms.target, base: await baseOf(repo, terms.target, terms.upstream) };
    const rows = await Promise.all([spec.task, ...spec.after].map((name) => taskRecord(repo.store, name)));
    const holds = await findHolds(repo, plan, new Map(rows.map((row) => [row.task, row])), [spec], start);
    const hold = holds.get(spec.task);
    if (hold) throw await hold.refusal();

    const { config } = plan.layout;
    const sandboxed = terms.launch?.sandboxed ?? spec.sandbox;
    const { session, conflicts, ...opened } = await openTaskSession(repo, config, record, spec, {
      ...start,
      sandboxed,
    });
    const { session_id, branch, worktree, folding } = session;
    const base = opened.base ?? (last?.session_id === session_id ? last.base : session.base_revision);
    const [work, inputs, baseline] = await Promise.all([
      opened.isUntouched ? { head: base, committed: [], uncommitted: [] } : observeWork(repo, { session_id, base }),
      hashInputs(repo, session, spec, base),
      record.memory.main_baseline ?? readMainChanges(repo, plan.records).then((changes) => [...changes]),
    ]);
    const context = {
      task: spec.task,
      attempt: record.attempt + 1,
      plan: { ...spec, verify: checksOf(plan, spec) },
      session_id,
      base,
      head: work.head,
      inputs,
      model,
    };
    const undelivered = {
      ...context,
      dispatched_at: repo.now().toISOString(),
      plan_sha256: task.sha256,
      branch,
      target: terms.target,
      upstream: terms.upstream,
      inputs_left_changed: inputsAmong(spec, folding, changedPaths(work)),
      client: terms.launch?.client ?? null,
      client_version: terms.launch?.version ?? "unknown",
      context_sha256: hashContext(context),
      launch: terms.launch ? { sandboxed, ending: null } : null,
      ...NOT_YET,
    };
    const packet = writePacket({
      attempt: undelivered,
      worktree,
      brief,
      findings: await findingsFor(repo, record),
      conflicts,
      handoff: last && (await readHandoff(repo, plan.records, last)),
    });
    const message_id = newId(repo);
    const delivery = {
      message_id,
      payload_sha256: sha256Of(packet),
      idempotency_key: terms.idempotencyKey ?? message_id,
    };
    const attempt: Attempt = { ...undelivered, delivery };
    keepEvidence(plan.records, attempt, PACKET_FILE, packet);

    const bounds = boundsOf(spec);
    const seconds = config.lease ?? LIMITS.default_lease_seconds;
    const isWithin = withinBounds(bounds, folding);
    const strays = [...new Set([...changedPaths(work), ...conflicts])].filter((path) => !isWithin(path));
    const assigned = await repo.store.write(async (tx) => {
      const moved = await moveTask(tx, record, "dispatch", ({ memory }) => ({
        attempt: attempt.attempt,
        session_id,
        memory: { ...memory, main_baseline: baseline },
      }));
      await claimScope(repo, tx, session, spec, config);
      await putAttempt(tx, attempt);
      await putLease(tx, {
        session_id,
        task: spec.task,
        epoch: attempt.attempt,
        state: "offered",
        bounds,
        strays,
        seconds,
        expires_at: expiryFrom(tx.now, seconds),
        runner: terms.launch ? identify(process.pid) : null,
      });
      return moved;
    });
    return {
      ...describe(assigned, attempt, worktree, packet),
      idempotent: false,
      warnings: [
        ...unmatchedFrozen(attempt, folding),
        ...(last || strays.length === 0
          ? []
          : [
              `Setup changed ${some(strays)}, which is outside the scope of ${spec.task} and will fail its audit. Commit or ignore it`,
            ]),
      ],
    };
  });
}

/** A run reads its plan once, and works no task whose file has changed since. */
function briefOf({ file, spec: { task }, sha256 }: PlannedTask): string {
  const document = readMarkdown(file);
  if (document && readTask(task, document).sha256 === sha256) return document.body;
  throw new Refusal(
    "TASK_NOT_READY",
    `The file of ${task} has changed since the plan was read. Read it, then run again`,
    {
      next: [showTaskAction(task)],
    },
  );
}

const NOT_YET = { start: null, conversation: null, health: [], report: null, audit: null, failure: null };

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

function unmatchedFrozen({ plan, inputs }: Attempt, folding: Folding): string[] {
  return resourcesOf(plan.frozen)
    .filter((frozen) => !inputs.some(({ path }) => covers(frozen, path, folding)))
    .map(({ resource }) => `The frozen input ${resource} of ${plan.task} matches no file`);
}

function describe(
  record: TaskRecord,
  { session_id, branch, target, base, context_sha256, model, delivery }: Attempt,
  worktree: string,
  packet: string,
): Omit<Dispatched, "idempotent" | "warnings"> {
  return { ...standingOf(record), session_id, branch, worktree, target, base, context_sha256, model, delivery, packet };
}

async function repeat(repo: Repo, { records }: Plan, record: TaskRecord, attempt: Attempt): Promise<Dispatched> {
  const packet = readEvidence(records, attempt, PACKET_FILE) ?? "";
  if (sha256Of(packet) !== attempt.delivery.payload_sha256)
    throw new Refusal(
      "CONTEXT_MISMATCH",
      `The kept packet of ${attempt.task} is no longer the one that was dispatched`,
      {
        next: [showTaskAction(attempt.task)],
      },
    );
  const { worktree } = await namedSession(repo.store, attempt.session_id);
  return { ...describe(record, attempt, worktree, packet), idempotent: true, warnings: [] };
}
