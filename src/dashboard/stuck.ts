import { REPAIR } from "../contract/refusal.ts";
import { count, shortLine, some } from "../contract/wording.ts";
import { PRESENCE_STATES } from "../ownership/presence.ts";
import { hasBudget } from "../tasks/failure.ts";
import { wayOn } from "../tasks/transition.ts";
import type { Item } from "./board.ts";
import type { Facts, Task } from "./facts.ts";
import { about, aboutTask, hasOnlyCommits, measuredSessions, resolveStep, type Session, step } from "./items.ts";

type Trouble = Pick<Item, "detail" | "steps">;

/** Why the task's latest finished attempt did not get through. */
export function failureOf({ setbacks, events }: Facts, { task, state }: Task): string | null {
  if (state === "accepted") return null;
  const { audit, failure } = setbacks?.get(task)?.shown.attempts.findLast((one) => one.audit || one.failure) ?? {};
  // The log is the first to know, though it has fewer words.
  const logged = events?.findLast(({ kind, data }) => kind === "task.audited" && data.task === task);
  const [check] = Array.isArray(logged?.data.failed) ? logged.data.failed : [];
  if (check && !audit && !failure) return `failed its audit on ${check}`;
  const failed = audit?.checks.find(({ status }) => status === "fail" || status === "unknown");
  if (failed) return `failed its audit on ${failed.id}: ${shortLine(failed.summary)}`;
  return failure ? `failed: ${shortLine(failure.findings[0] ?? failure.cause)}` : null;
}

function stuckTask(facts: Facts, entry: Task): Item[] {
  const { task, state, attempt } = entry;
  if (state !== "blocked" && state !== "correction" && state !== "reported") return [];
  const [failure, shown] = [failureOf(facts, entry), facts.setbacks?.get(task)?.shown];
  const last = shown?.attempts.at(-1);
  // An audit that only the owner can clear leaves the task reported.
  if (state === "reported" && !(failure && last?.attempt === attempt && last.audit)) return [];
  const { why, argv } = wayOn({ task, state, attempt });
  const isSpent = shown && last && !hasBudget(shown.retries_used, last, shown.plan.retries);
  const steps = [step(isSpent ? "Raise retries in its file, then queue it again" : why, ...argv)];
  const detail = failure ?? (state === "blocked" ? "is blocked" : "needs a correction");
  return [{ ...aboutTask(facts, entry), detail, tone: "bad", steps }];
}

function unfitWorktree({ branch, condition }: Session): Trouble | undefined {
  if (condition === "setup failed")
    return { detail: "failed its setup", steps: [step("Run it again", "session", "setup", branch)] };
  if (condition === "unknown") return undefined;
  if (![...PRESENCE_STATES, "branch-missing", "unreadable"].includes(condition ?? "")) return undefined;
  return { detail: `needs repair: ${condition}`, steps: [step(REPAIR.why, ...REPAIR.argv)] };
}

/** One that left only commits has finished, and is ready instead. */
function lostAgent({ events }: Facts, session: Session): Trouble | undefined {
  const { session_id, branch, agent, claims, ahead, changed_files } = session;
  if (agent !== "orphaned" || hasOnlyCommits(session)) return undefined;
  const start = events?.findLast((event) => event.session_id === session_id && event.kind === "agent.started");
  const next =
    ahead === 0 && changed_files === 0
      ? step("It left no work, so close it", "session", "close", branch)
      : step("Start an agent on its work", "start", branch, "--agent", String(start?.data.client ?? "claude"));
  return { detail: `lost its agent, and holds ${count(claims, "claim")}`, steps: [next] };
}

/** A failed landing stands until the branch moves, or is landed again. */
function failedLanding({ queue, tips, events = [] }: Facts, session: Session): Trouble | undefined {
  const { session_id, branch } = session;
  const last = [...(queue?.open ?? []), ...(queue?.ended ?? [])].find((entry) => entry.session_id === session_id);
  if (last?.state !== "failed") return undefined;
  const tip = tips?.get(branch);
  if (tip && tip !== last.commit_sha) return undefined;
  // The log speaks for a branch on another host.
  const later = events.filter((event) => event.session_id === session_id && event.at > last.updated_at);
  if (!tip && later.some(({ kind }) => kind === "commit.made" || kind === "session.synced")) return undefined;
  const next =
    last.code === "LAND_CONFLICT" ? resolveStep(branch, session) : step("Mend it, and land it again", "land", branch);
  return { detail: `failed to land on ${last.target}: ${last.code}`, steps: [next] };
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
  const { tasks = [], warnings = [] } = facts.plan ?? {};
  const plan = warnings.map((warning): Item => {
    const steps = [step("See its faults", "task", "validate")];
    return {
      title: "The plan",
      detail: warning.replace(/^The plan |\. See .*/g, ""),
      tone: "bad",
      branches: [],
      steps,
    };
  });
  const sessions = measuredSessions(facts).flatMap((session): Item[] => {
    const trouble =
      unfitWorktree(session) ??
      (session.isTask ? undefined : (failedLanding(facts, session) ?? lostAgent(facts, session)));
    return trouble ? [{ ...about(session.branch), ...trouble, tone: "bad" }] : [];
  });
  return [...plan, ...tasks.flatMap((task) => stuckTask(facts, task)), ...sessions, ...waits(facts)];
}
