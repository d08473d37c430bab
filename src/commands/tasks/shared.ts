import type { Context } from "../../contract/context.ts";
import { Name, required, text } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { stemOf } from "../../markdown/files.ts";
import type { Repo } from "../../ownership/repo.ts";
import { expireLeases } from "../../tasks/lease.ts";
import { noSuchTask, type Plan, readPlan } from "../../tasks/plan/plan.ts";
import { callersLease, requireCoordinator } from "../../tasks/roles.ts";
import { storedTask, type TaskRecord, untouchedTask } from "../../tasks/task-table.ts";
import { type Work, withRepo, withStoreMade } from "../shared/repository.ts";

export const task = required(Name, "The task's stem: its file's name without .md", { value: "task" });
export const ownTask = text("task", "The task's stem. Default: the one of this worktree");

export const COORDINATOR_CODES = ["NO_MATCH", "NOT_COORDINATOR", "INVALID_TASK_STATE"] as const;

/** Opens the repository with every lapsed lease ended. */
export function withTasks<T>(ctx: Context, work: Work<T>): Promise<T> {
  return withRepo(ctx, async (repo, opened) => {
    await expireLeases(repo);
    return work(repo, opened);
  });
}

/** A task that has been worked on outlives its file, so that it can still be shown and stopped. A shell completes paths, so one of those names it too. */
export async function findTask(repo: Repo, typed: string, known?: Plan): Promise<TaskRecord> {
  const stem = stemOf(typed);
  const stored = await storedTask(repo.store, stem);
  if (stored) return stored;
  const plan = known ?? (await readPlan(repo));
  if (plan.tasks.has(stem)) return untouchedTask(stem);
  throw noSuchTask(plan, stem);
}

export function asCoordinator<T>(
  ctx: Context,
  stem: string,
  work: (repo: Repo, plan: Plan, record: TaskRecord) => Promise<T>,
): Promise<T> {
  return withTasks(ctx, async (found, opened) => {
    await requireCoordinator(found);
    const plan = await readPlan(found);
    const record = await findTask(found, stem, plan);
    return withStoreMade(found, opened, (repo) => work(repo, plan, record));
  });
}

/** For a command that a worker may run without naming its task. */
export function withOwnTask<T>(
  ctx: Context,
  stem: string | undefined,
  work: (repo: Repo, record: TaskRecord) => Promise<T>,
): Promise<T> {
  return withTasks(ctx, async (repo) => {
    const named = stem ?? (await callersLease(repo))?.task;
    if (named === undefined) throw new Refusal("MISSING_ARGUMENT", "Name a task, or run this in a task's worktree");
    return work(repo, await findTask(repo, named));
  });
}
