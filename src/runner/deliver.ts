import { asRefusal, Refusal } from "../contract/refusal.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { closeSession } from "../sessions/close.ts";
import { proveIntegration } from "../sessions/proof.ts";
import type { Attempt } from "../tasks/attempt.ts";
import { landTask } from "../tasks/land.ts";
import { absentFrom } from "../tasks/presence.ts";
import { clearSetupOutput } from "../tasks/setup-output.ts";
import { shareWork, unshareWork } from "../tasks/shared-work.ts";
import { activeSessionOf, aimAt, isElsewhere, isLeftElsewhere, releaseScope } from "../tasks/task-session.ts";
import { knownAttempt, type TaskRecord, type TaskRow } from "../tasks/task-table.ts";
import { taskAction } from "../tasks/transition.ts";
import type { Run } from "./run-state.ts";
import { adoptAccepted } from "./team/adopt.ts";

/** Lands it and closes its session. False when the landing sent it back for correction. */
export async function deliver(run: Run, record: TaskRecord): Promise<boolean> {
  const { repo, branch, tally } = run;
  const { task, proof_commit } = record;
  if (proof_commit === null) {
    await tidy(run, record);
    tally.enter(task, "accepted", `${task}: accepted`);
    return true;
  }
  const isLeft = await isLeftElsewhere(repo, record);
  const wasElsewhere = isLeft || (await isElsewhere(repo, record));
  if (wasElsewhere && (await absentFrom(repo, [record], { target: branch, upstream: null })).size === 0)
    return tidy(run, record).then(() => finish(run, record));
  if (!wasElsewhere) await shareWork(repo, await knownAttempt(repo.store, record));
  const session = isLeft ? await adoptAccepted(run, record) : await activeSessionOf(repo, record);
  if (!session && isLeft) return false;
  if (!session)
    throw new Refusal(
      "TASK_NOT_READY",
      `It was accepted, but ${branch} does not hold its work and its session has ended`,
      {
        next: [taskAction("reopen", task, "Have it done again")],
      },
    );
  await requireBaseOn(repo, branch, await knownAttempt(repo.store, record));
  tally.enter(task, "landing");
  try {
    tally.warn((await landTask(repo, task, await aimAt(repo, session, branch), {})).warnings);
  } catch (error) {
    if (!(error instanceof Refusal && error.details.state === "correction")) throw error;
    tally.enter(task, "failed", `${task}: attempt ${record.attempt} could not land. ${error.message}`);
    return false;
  }
  return finish(run, record);
}

async function finish({ repo, branch, tally }: Run, record: TaskRecord): Promise<true> {
  await unshareWork(repo, record);
  tally.enter(record.task, "landed", `${record.task}: accepted, and landed on ${branch}`);
  return true;
}

/** The audit covers only what came after the base. Work that was built on another branch would bring that branch along. */
async function requireBaseOn(repo: Repo, branch: string, attempt: Attempt): Promise<void> {
  const { target, base } = attempt;
  if (target === branch || (await proveIntegration(inRepository(repo), branch, base)).by !== "unproven") return;
  throw new Refusal("TASK_NOT_READY", `It was built on commits of ${target} that ${branch} does not hold`, {
    next: [{ id: "land", why: `Land it on ${target}`, argv: ["land", attempt.branch] }],
  });
}

/** Closes the session of a task that has nothing left to land. */
export async function tidy({ repo, tally }: Run, row: TaskRow): Promise<void> {
  const session = await activeSessionOf(repo, row);
  if (!session)
    return (await isElsewhere(repo, row)) ? repo.store.write((tx) => releaseScope(repo, tx, row)) : undefined;
  try {
    await clearSetupOutput(repo, row.task, session);
    await closeSession(repo, session);
  } catch (error) {
    tally.warn([`${session.branch} stays open: ${asRefusal(error).message}`]);
  }
}
