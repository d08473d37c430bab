import { HEADS, resolveCommit } from "../git/refs.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { defaultTarget } from "../sessions/starting-point.ts";
import { REVIEW_BRANCH } from "./base.ts";
import type { Plan } from "./plan/plan.ts";
import { absentFrom } from "./presence.ts";
import type { TaskRow } from "./task-table.ts";

/** The accepted tasks whose work the review branch holds and the real target does not. Undefined without that branch. */
export async function awaitingReview(
  repo: Repo,
  { layout }: Plan,
  rows: ReadonlyMap<string, TaskRow>,
): Promise<{ target: string; tasks: Set<string> } | undefined> {
  const accepted = [...rows.values()].filter(({ state }) => state === "accepted");
  const review = accepted.length > 0 && (await resolveCommit(inRepository(repo), HEADS + REVIEW_BRANCH));
  if (!review) return undefined;
  const { target } = await defaultTarget(repo, layout);
  const unlanded = await absentFrom(repo, accepted, { target, upstream: null });
  const candidates = accepted.filter(({ task }) => unlanded.has(task));
  const elsewhere = await absentFrom(repo, candidates, { target: REVIEW_BRANCH, upstream: null });
  return { target, tasks: new Set([...unlanded].filter((task) => !elsewhere.has(task))) };
}
