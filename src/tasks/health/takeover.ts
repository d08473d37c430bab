import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { openLeases } from "../../claims/lease-table.ts";
import { type NextAction, Refusal } from "../../contract/refusal.ts";
import { some } from "../../contract/wording.ts";
import { readText } from "../../host/files.ts";
import { sha256Of } from "../../host/sha256.ts";
import type { Repo } from "../../ownership/repo.ts";
import { namedSession, requireActive } from "../../ownership/select.ts";
import { logEvent } from "../../store/events.ts";
import type { Transaction } from "../../store/store.ts";
import { callingConversation } from "../caller.ts";
import { LIST_TASKS } from "../plan/plan.ts";
import { requeue, requireBudget } from "../retry.ts";
import type { Site } from "../site.ts";
import { knownAttempt, taskRecord } from "../task-table.ts";
import { taskAction } from "../transition.ts";
import { requireNoWriter } from "../writers.ts";
import { type Goal, observeCheckout } from "./goal.ts";
import { type Handover, handoverById, setSuccessor, successorOf } from "./handover-table.ts";
import { handoverFiles, Rotated, takeOverAction } from "./rotation.ts";

export const TakenOver = v.object({
  ...v.omit(Rotated, ["title"]).entries,
  task: v.nullable(v.string()),
  successor: v.string(),
});
export type TakenOver = v.InferOutput<typeof TakenOver>;

/** Who takes over, in which checkout, and what else changes with it. */
interface Succession {
  successor: string;
  worktree: string | undefined;
  apply(tx: Transaction): Promise<unknown>;
}

function refuse(message: string, ...next: NextAction[]): Refusal {
  return new Refusal("ROTATION_REFUSED", message, { next: next.length > 0 ? next : [LIST_TASKS] });
}

/** Lets exactly one successor go on from a rotation: a task's next attempt, or the calling conversation. */
export async function takeOver(
  repo: Repo,
  site: Site,
  id: string,
  { approved, retries }: { approved: boolean; retries(task: string): number | undefined },
): Promise<TakenOver> {
  const handover = requireOpen(await handoverById(repo.store, id), id);
  const { task } = handover;
  if (!approved && site.config.health?.rotation !== "automatic")
    throw refuse("A successor needs the owner's approval", takeOverAction(id));
  const { successor, worktree, apply } =
    task === null
      ? succeedCoordinator(repo, site, handover)
      : await succeedWorker(repo, site, handover, task, retries(task));

  const files = handoverFiles(site.records, id);
  const text = readText(files.goal_file) ?? "";
  const anyway = task === null ? [] : [taskAction("retry", task, "Go on from the worktree as it is")];
  if (sha256Of(text) !== handover.goal_sha256)
    throw refuse(`The goal file ${files.goal_file} was changed or removed`, ...anyway);
  const { checkout }: Goal = JSON.parse(text);
  if (worktree && !isDeepStrictEqual(checkout, await observeCheckout(repo, worktree)))
    throw refuse(`${worktree} has changed since the goal file was written`, ...anyway);

  await repo.store.write(async (tx) => {
    const open = requireOpen(await handoverById(tx, id), id);
    await apply(tx);
    await setSuccessor(tx, open, successor);
    await logEvent(tx, null, "task.taken-over", { handover_id: id, task, successor });
  });
  return { handover_id: id, task, successor, ...files };
}

function requireOpen(handover: Handover | undefined, id: string): Handover {
  if (!handover) throw refuse(`No rotation has the id ${id}`);
  if (handover.successor !== null) throw refuse(`That rotation already has its successor, ${handover.successor}`);
  return handover;
}

async function succeedWorker(
  repo: Repo,
  { records }: Site,
  { predecessor }: Handover,
  task: string,
  retries: number | undefined,
): Promise<Succession> {
  const attempt = await knownAttempt(repo.store, { task, attempt: Number(predecessor) });
  requireBudget(await taskRecord(repo.store, task), attempt, retries);
  await requireNoWriter(repo, records, attempt);
  const { worktree } = requireActive(await namedSession(repo.store, attempt.session_id));
  return { successor: `attempt ${attempt.attempt + 1}`, worktree, apply: (tx) => requeue(tx, attempt) };
}

function succeedCoordinator(repo: Repo, { records }: Site, { predecessor }: Handover): Succession {
  const successor = callingConversation(repo.env)?.id ?? "the owner";
  if (successor === predecessor) throw refuse("A conversation cannot succeed itself. Take over from a fresh one");
  return {
    successor,
    worktree: records.worktree,
    async apply(tx) {
      if (await successorOf(tx, predecessor)) throw refuse("That conversation already has a successor");
      const writers = (await openLeases(tx)).map(({ task }) => task);
      if (writers.length > 0) throw refuse(`A worker still holds ${some(writers)}. Wait for its report, or revoke it`);
    },
  };
}
