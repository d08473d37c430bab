import { showTaskAction } from "../claims/fence.ts";
import { Refusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import { namedSession, requireActive } from "../ownership/select.ts";
import { type Failed, runUserCommand, sessionVariables } from "../workspace/user-command.ts";
import { evidencePath } from "./evidence.ts";
import type { Site } from "./site.ts";
import { amendAttempt, attemptOf, logTaskEvent, type TaskRecord } from "./task-table.ts";
import { requireNoWriter } from "./writers.ts";

/** Runs the `rollback` command that was frozen with a failed attempt. One that a worker suggested is never run. */
export async function rollBack(repo: Repo, { config, records }: Site, record: TaskRecord): Promise<Failed | undefined> {
  const attempt = await attemptOf(repo.store, record);
  if (!attempt?.failure || record.state === "queued")
    throw new Refusal(
      "INVALID_TASK_STATE",
      `The task ${record.task} is ${record.state}, with no failed attempt to roll back`,
      {
        next: [showTaskAction(record.task)],
      },
    );
  if (attempt.plan.rollback === null)
    throw new Refusal("INVALID_TASK_STATE", `The task ${record.task} has no rollback command`, {
      next: [
        {
          id: "discard-session",
          why: "Put its work in the trash",
          argv: ["session", "discard", attempt.branch],
          destructive: true,
        },
      ],
    });
  await requireNoWriter(repo, records, attempt);
  const session = requireActive(await namedSession(repo.store, attempt.session_id));
  const place = { folder: session.worktree, variables: sessionVariables(session), config, author: session };
  const logs = { logFolder: evidencePath(records, attempt), logName: "owner" };
  const failed = await runUserCommand(repo, { ...place, ...logs }, "rollback", attempt.plan.rollback);
  const rollback = failed ? "failed" : "succeeded";
  await repo.store.write(async (tx) => {
    await amendAttempt(tx, attempt, ({ failure }) => ({ failure: failure && { ...failure, rollback } }));
    await logTaskEvent(tx, record, "rolled-back", { rollback });
  });
  return failed;
}
