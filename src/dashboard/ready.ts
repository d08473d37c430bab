import { quoteWord } from "../contract/quoting.ts";
import { count, some } from "../contract/wording.ts";
import { REVIEW_BRANCH } from "../tasks/base.ts";
import { wayOn } from "../tasks/transition.ts";
import type { Item } from "./board.ts";
import type { Facts } from "./facts.ts";
import { about, aboutTask, hasOnlyCommits, measuredSessions, step } from "./items.ts";

function reviewBranch({ review }: Facts): Item[] {
  if (!review?.target || review.tasks.length === 0) return [];
  const steps = [
    { why: "Read it", command: `git log -p ${quoteWord(`${review.target}..${REVIEW_BRANCH}`)}` },
    step(`Land it on ${review.target}`, "run", "--land"),
  ];
  const detail = `has ${count(review.total, "accepted task")}: ${some(review.tasks.map(({ task }) => task))}`;
  return [{ title: REVIEW_BRANCH, detail, tone: "good", branches: [], steps }];
}

/** Leaves out what is stuck, is landing, or conflicts with its target. */
export function whatIsReady(facts: Facts, stuck: readonly Item[]): Item[] {
  const busy = new Set([
    ...stuck.flatMap(({ branches }) => branches),
    ...(facts.queue?.open ?? []).map(({ branch }) => branch),
    ...(facts.forecast?.conflicts ?? []).flatMap(({ with_target, branches }) => (with_target ? branches : [])),
  ]);
  const tasks = (facts.plan?.tasks ?? []).flatMap((entry): Item[] => {
    const { task, state, attempt, landed_on } = entry;
    if (state !== "reported" && !(state === "accepted" && landed_on === null)) return [];
    const item = { ...aboutTask(facts, entry), tone: "good" as const };
    const [branch] = item.branches;
    if (!branch || busy.has(branch)) return [];
    const { why, argv } = wayOn({ task, state, attempt });
    return state === "reported"
      ? [{ ...item, detail: "has reported", steps: [step(why, ...argv)] }]
      : [{ ...item, detail: "is accepted, and has not landed", steps: [step("Land it", "land", branch)] }];
  });
  const sessions = measuredSessions(facts)
    .filter((session) => hasOnlyCommits(session) && session.agent !== "running" && !busy.has(session.branch))
    .filter(({ condition, isTask }) => !isTask && (condition === null || condition === "orphaned"))
    .map(
      ({ branch, ahead, target }): Item => ({
        ...about(branch),
        detail: `has ${count(ahead ?? 0, "commit")} for ${target}`,
        tone: "good",
        steps: [step("Land it", "land", branch)],
      }),
    );
  return [...reviewBranch(facts), ...tasks, ...sessions];
}
