import { showTaskAction } from "../claims/fence.ts";
import { Refusal } from "../contract/refusal.ts";
import { liveAgentsOf } from "../ownership/agent-table.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Records } from "../records/folder.ts";
import type { Attempt } from "./attempt.ts";
import { isElsewhere } from "./task-session.ts";
import { workerProcesses } from "./worker-processes.ts";

/**
 * Two workers must never share a worktree. One that was started by hand and has reported has laid down its pen.
 * One on another host cannot be seen from here: it is fenced, and the next gets a worktree of its own.
 */
export async function requireNoWriter(repo: Repo, records: Records, attempt: Attempt): Promise<void> {
  if (await isElsewhere(repo, attempt)) return;
  const { task, launch, start, report, session_id } = attempt;
  const byHand = async (): Promise<number[]> => (start && !report ? liveAgentsOf(repo.store, session_id) : []);
  const pids = (launch ? await workerProcesses(records, attempt) : await byHand()) ?? [];
  if (pids.length === 0) return;
  throw new Refusal(
    "LEASE_CONFLICT",
    `The last worker of ${task} is still running, as process ${pids[0]}. End it first`,
    {
      details: { task, pids },
      next: [showTaskAction(task)],
    },
  );
}
