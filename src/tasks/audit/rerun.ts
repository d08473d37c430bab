import { entriesOf } from "../../host/files.ts";
import type { Layout } from "../../ownership/layout.ts";
import { namedLock } from "../../ownership/locks.ts";
import type { Repo } from "../../ownership/repo.ts";
import type { Records } from "../../records/folder.ts";
import { ifLockFree } from "../../store/lock.ts";
import { checkOutClean } from "../../workspace/clean-checkout.ts";
import { removeScratch, scratchRoot, scratchSite } from "../../workspace/scratch.ts";
import { type Failed, logOf, runUserCommand } from "../../workspace/user-command.ts";
import type { Attempt } from "../attempt.ts";
import { evidencePath } from "../evidence.ts";
import type { Work } from "../work.ts";

export interface Rerun {
  step: Failed["step"];
  command: string;
  log_path: string;
  failed: Failed | undefined;
}

/** Runs the frozen checks on a clean checkout of the work's commit. Audits that run at once each get a worktree, which is kept for the next. */
export async function rerunChecks(
  repo: Repo,
  layout: Layout,
  records: Records,
  attempt: Attempt,
  work: Work,
): Promise<Rerun[]> {
  for (let slot = 1; ; slot++) {
    const name = `audit-${slot}`;
    const reruns = await ifLockFree(repo, namedLock(repo, name), (locked) =>
      rerunIn(locked, layout, records, attempt, work, name),
    );
    if (reruns) return reruns;
  }
}

/** Removes the worktrees that no audit is using. Each holds a whole checkout and its dependencies. */
export async function removeAuditWorktrees(repo: Repo, layout: Layout): Promise<void> {
  for (const { name } of entriesOf(scratchRoot(layout))) {
    const [slot] = /audit-\d+$/.exec(name) ?? [];
    if (slot)
      await ifLockFree(repo, namedLock(repo, slot), (locked) => removeScratch(locked, scratchSite(layout, name)));
  }
}

async function rerunIn(
  repo: Repo,
  layout: Layout,
  records: Records,
  attempt: Attempt,
  work: Work,
  name: string,
): Promise<Rerun[]> {
  const { verify, review } = attempt.plan;
  const { head: commit, session } = work;
  const logFolder = evidencePath(records, attempt);
  const checkout = await checkOutClean(repo, layout, { name, commit, session, logFolder, logName: "0" });
  if (checkout.failed) return [{ ...checkout.failed, failed: checkout.failed }];

  const steps = [
    ...verify.map((command) => ({ step: "verify" as const, command })),
    ...(review === null ? [] : [{ step: "review" as const, command: review }]),
  ];
  const variables = { ...checkout.place.variables, HEDGEROW_TASK: attempt.task, HEDGEROW_BASE: work.forkPoint };
  const reruns: Rerun[] = [];
  for (const { step, command } of steps) {
    const place = { ...checkout.place, variables, logName: String(reruns.length + 1) };
    const failed = await runUserCommand(repo, place, step, command);
    reruns.push({ step, command, log_path: logOf(repo, place, step), failed });
  }
  return reruns;
}
