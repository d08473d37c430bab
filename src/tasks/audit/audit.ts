import * as v from "valibot";
import { showTaskAction } from "../../claims/fence.ts";
import { setLeaseState } from "../../claims/lease-table.ts";
import { warnings } from "../../contract/fields.ts";
import { LIMITS } from "../../contract/limits.ts";
import { type NextAction, Refusal } from "../../contract/refusal.ts";
import type { Repo } from "../../ownership/repo.ts";
import { namedSession } from "../../ownership/select.ts";
import { requireHere } from "../../ownership/session.ts";
import { CHECK_IDS, Check } from "../attempt.ts";
import { asJson, evidencePath, keepEvidence, MANIFEST_FILE, REPORT_FILE } from "../evidence.ts";
import { describeFailure, failAttempt } from "../failure.ts";
import type { Plan } from "../plan/plan.ts";
import { amendAttempt, knownAttempt, logTaskEvent, putTask, type TaskRecord, taskRecord } from "../task-table.ts";
import { moveTask, requireState, Standing, standingOf, taskAction, wayOn } from "../transition.ts";
import { blocksAcceptance, findingsOf } from "./findings.ts";
import { observeAttempt, type Seen, type SeenWork } from "./observe.ts";
import { checkDelivery, checkHealth, checkLease, checkRuntime, checkTurn } from "./protocol-checks.ts";
import { decideRemedy, fail, unknown, type Verdict } from "./verdict.ts";
import { checkEffects, checkIdentity, checkInputs, checkScope, checkVerify } from "./work-checks.ts";

export const Audited = v.object({
  ...Standing.entries,
  branch: v.string(),
  commit: v.nullable(v.string()),
  checks: v.array(Check),
  evidence: v.string(),
  warnings,
});
export type Audited = v.InferOutput<typeof Audited>;

function ofWork(check: (seen: Seen, work: SeenWork) => Verdict): (seen: Seen) => Verdict {
  return (seen) => (seen.work instanceof Refusal ? unknown("The worktree cannot be read") : check(seen, seen.work));
}

const CHECKS: Record<Check["id"], (seen: Seen) => Verdict> = {
  turn: checkTurn,
  identity: (seen) =>
    seen.work instanceof Refusal ? fail("owner", seen.work.message) : checkIdentity(seen, seen.work),
  scope: ofWork(checkScope),
  inputs: ofWork(checkInputs),
  verify: ofWork(checkVerify),
  health: checkHealth,
  runtime: checkRuntime,
  effects: ofWork(checkEffects),
  lease: checkLease,
  delivery: checkDelivery,
};

export interface AuditInput {
  /** Accept it if it passes. */
  accept: boolean;
  /** Paths in the main checkout that the owner says were their own edits. */
  ownerEdits?: readonly string[];
}

/** Audits a reported attempt afresh. A fault moves the task on, and is thrown as AUDIT_FAILED. */
export async function auditTask(repo: Repo, plan: Plan, known: TaskRecord, input: AuditInput): Promise<Audited> {
  requireState(known, input.accept ? "accept" : "correct");
  requireHere(await namedSession(repo.store, known.session_id ?? ""));
  const record = await noteOwnerEdits(repo, known, input.ownerEdits ?? []);
  const attempt = await knownAttempt(repo.store, record);
  const seen = await observeAttempt(repo, plan, record, attempt);
  const verdicts = CHECK_IDS.map((id) => ({ id, ...CHECKS[id](seen) }));
  const checks = verdicts.map(({ id, status, summary, evidence }) => ({ id, status, summary, evidence }));
  const work = seen.work instanceof Refusal ? undefined : seen.work;
  const audit = {
    audited_at: repo.now().toISOString(),
    commit: work?.head ?? null,
    checks,
    warnings: verdicts.flatMap((verdict) => verdict.warnings ?? []),
  };
  const kept = {
    [MANIFEST_FILE]: seen.keptManifest === undefined && attempt.start,
    [REPORT_FILE]: attempt.report,
    "audit.json": audit,
  };
  for (const [name, value] of Object.entries(kept)) if (value) keepEvidence(plan.records, attempt, name, asJson(value));

  const remedy = decideRemedy(verdicts);
  const failure =
    remedy && remedy !== "main-checkout"
      ? await describeFailure(repo, plan.records, attempt, seen.work, {
          cause: "audit",
          findings: findingsOf(checks),
          recovery_owner: remedy,
        })
      : undefined;
  const moved = await repo.store.write(async (tx) => {
    await amendAttempt(tx, attempt, () => ({ audit }));
    await logTaskEvent(tx, record, "audited", { failed: checks.filter(blocksAcceptance).map(({ id }) => id) });
    if (failure) return failAttempt(repo, tx, attempt, remedy === "worker" ? "correct" : "block", failure);
    if (remedy || !input.accept) return record;
    await setLeaseState(tx, attempt.session_id, "accepted");
    return moveTask(tx, attempt, "accept", () => ({
      proof_commit: attempt.plan.scope?.length ? audit.commit : null,
      plan_sha256: attempt.plan_sha256,
    }));
  });

  const result = {
    ...standingOf(moved),
    branch: attempt.branch,
    commit: audit.commit,
    checks,
    evidence: evidencePath(plan.records, attempt),
    warnings: audit.warnings,
  };
  if (!remedy) return result;
  const failed = checks.filter(blocksAcceptance);
  throw new Refusal(
    "AUDIT_FAILED",
    `${record.task} failed its audit. ${failed.map(({ id, summary }) => `${id}: ${summary}`).join("; ")}`,
    {
      details: result,
      next: failure
        ? [wayOn(moved), showTaskAction(record.task)]
        : [ownerEditAction(record.task, work?.main.suspect ?? [])],
    },
  );
}

function ownerEditAction(task: string, paths: readonly string[]): NextAction {
  const flags = paths.slice(0, LIMITS.listed_details).map((path) => `--owner-edit=${path}`);
  return taskAction("accept", task, "If that edit is yours, say so. If not, undo it and accept again", ...flags);
}

function noteOwnerEdits(repo: Repo, record: TaskRecord, paths: readonly string[]): Promise<TaskRecord> | TaskRecord {
  if (paths.length === 0) return record;
  return repo.store.write(async (tx) => {
    const { memory, ...current } = await taskRecord(tx, record.task);
    requireState(current, "accept");
    await logTaskEvent(tx, current, "owner-edits", { paths });
    return putTask(tx, {
      ...current,
      memory: { ...memory, owner_edits: [...new Set([...(memory.owner_edits ?? []), ...paths])] },
    });
  });
}
