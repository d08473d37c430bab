import { quoteWord } from "../contract/quoting.ts";
import { REPAIR } from "../contract/refusal.ts";
import { count, shortLine, some } from "../contract/wording.ts";
import { PRESENCE_STATES } from "../ownership/presence.ts";
import { REVIEW_BRANCH } from "../tasks/base.ts";
import { hasBudget } from "../tasks/failure.ts";
import { wayOn } from "../tasks/transition.ts";
import type { Answer } from "./ask.ts";
import type { Item } from "./board.ts";
import type { Facts, Task } from "./facts.ts";

// Sorts what the commands said under three headings. Whether a suggested command may go ahead is for it to decide.

type Session = Answer<"status">["sessions"][number];
type Step = Item["steps"][number];

export const typed = (...argv: string[]): string => ["hedgerow", ...argv].map(quoteWord).join(" ");
const step = (why: string, ...argv: string[]): Step => ({ why, command: typed(...argv) });
const about = (branch: string): Pick<Item, "title" | "branches"> => ({ title: branch, branches: [branch] });

/** The sessions that are known to both `status` and the fresher roster, less those that a task speaks for. */
function freeSessions({ status = [], roster, plan }: Facts): Session[] {
  const open = new Set(roster?.sessions.map(({ session_id }) => session_id));
  for (const { session_id } of plan?.tasks ?? []) open.delete(session_id ?? "");
  return status.filter(({ session_id }) => open.has(session_id));
}

function aboutTask({ roster }: Facts, { task, session_id }: Task): Pick<Item, "title" | "branches" | "task"> {
  const branch = roster?.sessions.find((session) => session.session_id === session_id)?.branch;
  return { title: task, task, branches: branch ? [branch] : [] };
}

/** Why the task's latest finished attempt did not get through. */
export function failureOf({ plan }: Facts, task: string): string | null {
  const { audit, failure } = plan?.details.get(task)?.attempts.findLast((one) => one.audit || one.failure) ?? {};
  const failed = audit?.checks.find(({ status }) => status === "fail" || status === "unknown");
  if (failed) return `failed its audit on ${failed.id}: ${shortLine(failed.summary)}`;
  return failure ? `failed: ${shortLine(failure.findings[0] ?? failure.cause)}` : null;
}

function stuckTasks(facts: Facts): Item[] {
  return (facts.plan?.tasks ?? []).flatMap((entry): Item[] => {
    const { task, state, attempt } = entry;
    const [failure, shown] = [failureOf(facts, task), facts.plan?.details.get(task)];
    const last = shown?.attempts.at(-1);
    if (state !== "blocked" && state !== "correction" && !(state === "reported" && last?.audit && failure)) return [];
    const { why, argv } = wayOn({ task, state, attempt });
    const isSpent = shown && last && !hasBudget(shown.retries_used, last, shown.plan.retries);
    const steps = [step(isSpent ? "Raise retries in its file, then queue it again" : why, ...argv)];
    return [
      {
        ...aboutTask(facts, entry),
        detail: failure ?? (state === "blocked" ? "is blocked" : "needs a correction"),
        tone: "bad",
        steps,
      },
    ];
  });
}

const hasOnlyCommits = ({ ahead, changed_files }: Session): boolean => !!ahead && changed_files === 0;

function troubleOf(session: Session): Pick<Item, "detail" | "steps"> | undefined {
  const { branch, condition, claims } = session;
  if (condition === "orphaned" && !hasOnlyCommits(session))
    return {
      detail: `lost its agent, and holds ${count(claims, "claim")}`,
      steps: [step("Move it to the trash, unless you start an agent in it again", "session", "discard", branch)],
    };
  if (condition === "setup failed")
    return { detail: "failed its setup", steps: [step("Run it again", "session", "setup", branch)] };
  if ([...PRESENCE_STATES, "branch-missing", "unreadable"].includes(condition ?? ""))
    return { detail: `needs repair: ${condition}`, steps: [step(REPAIR.why, ...REPAIR.argv)] };
  return undefined;
}

/** A failed landing stands until the session commits, syncs or lands again. */
function failedLanding({ queue, events = [] }: Facts, { session_id, branch }: Session): Item[] {
  const last = [...(queue?.open ?? []), ...(queue?.ended ?? [])].find((entry) => entry.session_id === session_id);
  if (last?.state !== "failed") return [];
  const later = events.filter((event) => event.session_id === session_id && event.at > last.updated_at);
  if (later.some(({ kind }) => kind === "commit.made" || kind === "session.synced")) return [];
  const next =
    last.code === "LAND_CONFLICT"
      ? step("Resolve the conflict in its worktree", "session", "sync", branch, "--resolve")
      : step("Mend it, and land it again", "land", branch);
  return [{ ...about(branch), detail: `failed to land on ${last.target}: ${last.code}`, tone: "bad", steps: [next] }];
}

function waits({ roster, status = [] }: Facts): Item[] {
  return (roster?.waits ?? []).map(({ branch, resources, waiting_for }) => {
    const [holder = branch] = waiting_for;
    const isOrphaned = status.some((session) => session.branch === holder && session.agent === "orphaned");
    const next = isOrphaned
      ? step("Its agent is gone, so free its claims", "session", "release", "--all", "--force", "--session", holder)
      : step(`When ${holder} is done, landing it frees its claims`, "land", holder);
    const detail = `waits for ${some(waiting_for)} to release ${some(resources)}`;
    return { ...about(branch), detail, tone: "warn", steps: [next] };
  });
}

export function whoIsStuck(facts: Facts): Item[] {
  const troubled = (facts.status ?? []).flatMap((session): Item[] => {
    const isOpen = facts.roster?.sessions.some(({ session_id }) => session_id === session.session_id);
    const isTask = facts.plan?.tasks.some(({ session_id }) => session_id === session.session_id);
    const trouble = isTask && session.condition === "orphaned" ? undefined : troubleOf(session);
    return trouble && isOpen ? [{ ...about(session.branch), ...trouble, tone: "bad" }] : [];
  });
  const plan = (facts.plan?.warnings ?? []).map(
    (detail): Item => ({
      title: "The plan",
      detail: detail.replace(/^The plan |\. See .*/g, ""),
      tone: "bad",
      branches: [],
      steps: [step("See its faults", "task", "validate")],
    }),
  );
  const unlanded = freeSessions(facts).flatMap((session) => failedLanding(facts, session));
  return [...plan, ...stuckTasks(facts), ...unlanded, ...troubled, ...waits(facts)];
}

export function describeConflict({ branches, paths, with_target }: Answer<"forecast">["conflicts"][number]): Item {
  const [one = "", other = ""] = branches;
  const next = with_target
    ? step("Resolve it now", "session", "sync", one, "--resolve")
    : step(`Once ${one} has landed, resolve it in ${other}`, "session", "sync", other, "--resolve");
  return { title: `${one} and ${other}`, detail: `in ${some(paths)}`, tone: "bad", branches, steps: [next] };
}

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
  const sessions = freeSessions(facts)
    .filter((session) => hasOnlyCommits(session) && session.agent !== "running" && !busy.has(session.branch))
    .filter(({ condition }) => condition === null || condition === "orphaned")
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
