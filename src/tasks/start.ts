import * as v from "valibot";
import { showTaskAction } from "../claims/fence.ts";
import { expiryFrom, leaseOf, putLease } from "../claims/lease-table.ts";
import { coveredByAny } from "../claims/pattern.ts";
import type { Code } from "../contract/codes.ts";
import { Refusal } from "../contract/refusal.ts";
import { shortSha, some } from "../contract/wording.ts";
import type { Repo } from "../ownership/repo.ts";
import { type Attempt, type Conversation, StartManifest } from "./attempt.ts";
import { asJson, MANIFEST_FILE, offerEvidence } from "./evidence.ts";
import { passGate, withGate } from "./health/gate.ts";
import { inputsAmong, inputsChangedElsewhere } from "./inputs.ts";
import { resourcesOf } from "./plan/spec.ts";
import type { Site } from "./site.ts";
import { amendAttempt, knownAttempt, type TaskRecord, taskRecord } from "./task-table.ts";
import { moveTask, requireState, Standing, standingOf, taskAction } from "./transition.ts";
import { changedPaths, observeWork } from "./work.ts";
import { MARKER } from "./worker-processes.ts";

export const Started = v.object({ ...Standing.entries, fencing_epoch: v.number(), manifest: StartManifest });
export type Started = v.InferOutput<typeof Started>;

/** The worker's acknowledgement of its packet. It takes the lease. */
export async function startTask(
  repo: Repo,
  site: Site,
  record: TaskRecord,
  contextSha256: string,
  conversation: Conversation | null,
): Promise<Started> {
  if (record.state !== "running") requireState(record, "start");
  const attempt = await knownAttempt(repo.store, record);
  if (contextSha256.toLowerCase() !== attempt.context_sha256)
    throw mismatch("CONTEXT_MISMATCH", attempt, `that hash is not the one of attempt ${attempt.attempt}'s packet`);
  if (attempt.start) {
    if (repo.env[MARKER] !== attempt.delivery.message_id) throw leaseTaken(attempt);
    return { ...standingOf(record), fencing_epoch: attempt.attempt, manifest: attempt.start };
  }
  await requireAsDispatched(repo, attempt);
  return takeLease(repo, site, { ...attempt, conversation });
}

async function requireAsDispatched(repo: Repo, attempt: Attempt): Promise<void> {
  const work = await observeWork(repo, attempt);
  const changed = [
    ...inputsAmong(attempt.plan, work.session.folding, changedPaths(work)).filter(
      (path) => !attempt.inputs_left_changed.includes(path),
    ),
    ...(await inputsChangedElsewhere(repo, work.session, attempt, work.tip)),
  ];
  const frozen = changed.filter(coveredByAny(resourcesOf(attempt.plan.frozen), work.session.folding));
  if (frozen.length > 0)
    throw mismatch("INPUT_CHANGED", attempt, `the frozen input ${some(frozen)} has changed`).with({ paths: frozen });
  if (changed.length > 0)
    throw mismatch("CONTEXT_MISMATCH", attempt, `the instructions in ${some(changed)} have changed`);
  if (work.head !== attempt.head || work.branch !== attempt.branch)
    throw mismatch(
      "CONTEXT_MISMATCH",
      attempt,
      `its worktree is no longer on ${attempt.branch} at ${shortSha(attempt.head)}`,
    );
}

/** For the runner, whose dispatch has only just seen the worktree, and for `startTask`. */
export async function takeLease(repo: Repo, { config, records }: Site, attempt: Attempt): Promise<Started> {
  const { context_sha256, session_id, branch, head, inputs, conversation } = attempt;
  const started_at = repo.now().toISOString();
  const start = { started_at, fencing_epoch: attempt.attempt, context_sha256, session_id, branch, head, inputs };
  const gate = await passGate(repo, config, { ...attempt, start }, "START");
  return repo.store.write(async (tx) => {
    if ((await taskRecord(tx, attempt.task)).state === "running") throw leaseTaken(attempt);
    const record = await moveTask(tx, attempt, "start");
    await amendAttempt(tx, attempt, (stored) => ({
      start,
      conversation: stored.conversation ?? conversation,
      health: withGate(stored, gate),
    }));
    const lease = await leaseOf(tx, session_id);
    if (lease) await putLease(tx, { ...lease, state: "held", expires_at: expiryFrom(tx.now, lease.seconds) });
    offerEvidence(records, attempt, MANIFEST_FILE, asJson(start));
    return { ...standingOf(record), fencing_epoch: attempt.attempt, manifest: start };
  });
}

function mismatch(code: Code, { task }: Attempt, cause: string): Refusal {
  return new Refusal(code, `The task ${task} cannot start: ${cause}`, {
    details: { task },
    next: [showTaskAction(task), taskAction("revoke", task, "Give it back, so that it can be dispatched afresh")],
  });
}

function leaseTaken({ task }: Attempt): Refusal {
  return new Refusal("LEASE_CONFLICT", `Another worker has started the task ${task}, and holds its lease`, {
    details: { task },
    next: [showTaskAction(task)],
  });
}
