import { Refusal } from "../contract/refusal.ts";
import { lockHolder } from "../host/processes.ts";
import { acrossHosts, namedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import { ifLockFree } from "../store/lock.ts";
import { LIST_TASKS } from "../tasks/plan/plan.ts";

/** Held by the one run that works a repository's plan, on whichever host. */
export const COORDINATOR_LOCK = "coordinator";

/** Held by the one process that takes tasks on a host of a team. */
export function workLockName(host: string): string {
  return `work-${host}`;
}

/** Undefined when another process has the lock. */
export function ifSole<T>(caller: Repo, name: string, work: (repo: Repo) => Promise<T>): Promise<T | undefined> {
  const lock = namedLock(caller, name);
  return ifLockFree(caller, lock, (repo) => acrossHosts(repo, lock, { wait: false }, work));
}

/** `doing` completes a sentence about the holder. */
export async function busy(repo: Repo, name: string, doing: string): Promise<Refusal> {
  const holder = await lockHolder(namedLock(repo, name).file);
  return new Refusal(
    "COORDINATOR_BUSY",
    `${holder ? `Process ${holder.pid}` : "Another process"} is already ${doing}`,
    {
      details: { pid: holder?.pid ?? null },
      next: [LIST_TASKS],
    },
  );
}
