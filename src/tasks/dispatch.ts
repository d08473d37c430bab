import * as v from "valibot";
import { showTaskAction, withinBounds } from "../claims/fence.ts";
import { expiryFrom, type Lease, putLease } from "../claims/lease-table.ts";
import { covers } from "../claims/pattern.ts";
import { warnings } from "../contract/fields.ts";
import { LIMITS } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { sha256Of } from "../host/sha256.ts";
import { namedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import { namedSession } from "../ownership/select.ts";
import { withLock } from "../store/lock.ts";
import { Attempt } from "./attempt.ts";
import { readMainBaseline } from "./audit/main-checkout.ts";
import { freezeModel } from "./context.ts";
import { keepEvidence, PACKET_FILE, readEvidence } from "./evidence.ts";
import { freezeAttempt, type Terms } from "./freeze.ts";
import { runnerOf } from "./lease.ts";
import type { Plan } from "./plan/plan.ts";
import { boundsOf, type PlannedTask, resourcesOf } from "./plan/spec.ts";
import { readAsPlanned } from "./plan/task-file.ts";
import { findHolds } from "./readiness.ts";
import { claimScope, type OpenedSession, openTaskSession } from "./task-session.ts";
import { attemptOf, putAttempt, type TaskRecord, taskRecord } from "./task-table.ts";
import { moveTask, requireState, Standing, standingOf } from "./transition.ts";

export const Dispatched = v.object({
  ...Standing.entries,
  ...v.pick(Attempt, ["session_id", "branch", "target", "base", "context_sha256", "model", "delivery"]).entries,
  worktree: v.string(),
  packet: v.string(),
  idempotent: v.boolean(),
  warnings,
});
export type Dispatched = v.InferOutput<typeof Dispatched>;

/** Hands a queued task to a worker. `plan` must be sound. */
export function dispatchTask(caller: Repo, plan: Plan, task: PlannedTask, terms: Terms): Promise<Dispatched> {
  const { spec } = task;
  const lock = namedLock(caller, `task-${sha256Of(spec.task).slice(0, 32)}`, `the dispatch of ${spec.task}`);
  return withLock(caller, lock, async (repo) => {
    const record = await taskRecord(repo.store, spec.task);
    const last = await attemptOf(repo.store, record);
    if (last && last.delivery.idempotency_key === terms.idempotencyKey) return repeat(repo, plan, record, last);
    requireState(record, "dispatch");
    const brief = readAsPlanned(task).body;
    const model = freezeModel(terms.model ?? spec.model, terms.launch?.agent ?? spec.agent, terms.policy);
    const rows = await Promise.all([spec.task, ...spec.after].map((name) => taskRecord(repo.store, name)));
    const holds = await findHolds(repo, plan, new Map(rows.map((row) => [row.task, row])), [spec], terms);
    const hold = holds.get(spec.task);
    if (hold) throw await hold.refusal();

    const { config } = plan.layout;
    const sandboxed = terms.launch?.sandboxed ?? spec.sandbox;
    const opened = await openTaskSession(repo, config, record, spec, { ...terms, sandboxed });
    const { session } = opened;
    const [{ attempt, packet, changed }, main_baseline] = await Promise.all([
      freezeAttempt(repo, { plan, task, record, last, terms, brief, model }, opened),
      record.memory.main_baseline ?? readMainBaseline(repo, plan.records),
    ]);
    keepEvidence(plan.records, attempt, PACKET_FILE, packet);
    const assigned = await repo.store.write(async (tx) => {
      const moved = await moveTask(tx, record, "dispatch", ({ memory }) => ({
        attempt: attempt.attempt,
        session_id: session.session_id,
        memory: { ...memory, main_baseline },
      }));
      await claimScope(repo, tx, session, spec, config);
      await putAttempt(tx, attempt);
      const lease = leaseFor(attempt, opened, changed, config.lease ?? LIMITS.default_lease_seconds, tx.now);
      await putLease(tx, { ...lease, runner: attempt.launch && runnerOf(repo) });
      return moved;
    });
    return {
      ...describe(assigned, attempt, session.worktree, packet),
      idempotent: false,
      warnings: warningsOf(attempt, opened),
    };
  });
}

function leaseFor(
  { task, attempt, plan }: Attempt,
  { session, conflicts }: OpenedSession,
  changed: string[],
  seconds: number,
  now: string,
): Omit<Lease, "runner"> {
  const bounds = boundsOf(plan);
  const isWithin = withinBounds(bounds, session.folding);
  return {
    session_id: session.session_id,
    task,
    epoch: attempt,
    state: "offered",
    bounds,
    strays: [...new Set([...changed, ...conflicts])].filter((path) => !isWithin(path)),
    seconds,
    expires_at: expiryFrom(now, seconds),
  };
}

function warningsOf({ plan, inputs }: Attempt, { session, setupOutput }: OpenedSession): string[] {
  const unmatched = resourcesOf(plan.frozen)
    .filter((frozen) => !inputs.some(({ path }) => covers(frozen, path, session.folding)))
    .map(({ resource }) => `The frozen input ${resource} of ${plan.task} matches no file`);
  return setupOutput?.length
    ? [
        ...unmatched,
        `Setup changes ${some(setupOutput)}, which Git does not ignore. That is left out of each task's work`,
      ]
    : unmatched;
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
