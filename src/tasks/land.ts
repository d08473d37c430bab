import { Refusal } from "../contract/refusal.ts";
import { type LandInput, type Landing, landSession } from "../landing/land.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { recordsIn } from "../records/folder.ts";
import { withOutput } from "./audit/findings.ts";
import { describeFailure, failAttempt } from "./failure.ts";
import { clearSetupOutput } from "./setup-output.ts";
import { knownAttempt, taskRecord } from "./task-table.ts";
import { standingOf, taskAction, wayOn } from "./transition.ts";
import { observeWorkIfAble } from "./work.ts";

/** Lands exactly the commit that was accepted. If it conflicts or fails its check, the task goes back for correction. */
export async function landTask(repo: Repo, task: string, session: Session, input: LandInput): Promise<Landing> {
  const record = await taskRecord(repo.store, task);
  if (record.state !== "accepted" || record.session_id !== session.session_id)
    throw new Refusal(
      "INVALID_TASK_STATE",
      `${session.branch} is the work of the task ${record.task}, which is ${record.state} and not accepted`,
      {
        details: standingOf(record),
        next: [wayOn(record)],
      },
    );
  const attempt = await knownAttempt(repo.store, record);
  await clearSetupOutput(repo, task, session);
  return landSession(repo, session, { ...input, commit: attempt.audit?.commit ?? undefined }).catch(async (error) => {
    if (error instanceof Refusal && error.details.expected_commit)
      throw new Refusal(error.code, error.message, {
        details: error.details,
        next: [taskAction("reopen", task, "Have the new commits audited too")],
      });
    if (!(error instanceof Refusal && ["LAND_CONFLICT", "VERIFY_FAILED"].includes(error.code))) throw error;
    const failure = await describeFailure(
      repo,
      recordsIn(repo, session.repository),
      attempt,
      await observeWorkIfAble(repo, attempt),
      {
        cause: "landing",
        findings: [withOutput(`landing: ${error.message}`, error.details.output)],
        recovery_owner: "worker",
      },
    );
    const failed = await repo.store.write((tx) => failAttempt(repo, tx, attempt, "fail-landing", failure));
    throw new Refusal(error.code, error.message, {
      details: { ...error.details, ...standingOf(failed) },
      next: [wayOn(failed)],
    });
  });
}
