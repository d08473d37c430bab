import { quoteWord } from "../contract/quoting.ts";
import { some } from "../contract/wording.ts";
import type { GitOperation } from "../git/operation.ts";
import type { Answer } from "./ask.ts";
import type { Item } from "./board.ts";
import type { Facts, Task } from "./facts.ts";

// Items only sort what the commands said. Whether a suggested command may go ahead is for that command to decide.

export type Session = Answer<"status">["sessions"][number];

export const typed = (...argv: string[]): string => ["hedgerow", ...argv].map(quoteWord).join(" ");

export const step = (why: string, ...argv: string[]): Item["steps"][number] => ({ why, command: typed(...argv) });

export const about = (branch: string): Pick<Item, "title" | "branches"> => ({ title: branch, branches: [branch] });

export function aboutTask({ roster }: Facts, { task, session_id }: Task): Pick<Item, "title" | "branches" | "task"> {
  const branch = roster?.sessions.find((session) => session.session_id === session_id)?.branch;
  return { title: task, task, branches: branch ? [branch] : [] };
}

/** What `status` said of the sessions that the fresher roster still has in use, each with whether a task speaks for it. */
export function measuredSessions({ status = [], roster, plan }: Facts): (Session & { isTask: boolean })[] {
  const inUse = roster?.sessions.filter(({ state }) => state === "active" || state === "stale");
  const [open, ofTasks] = [inUse, plan?.tasks].map((list) => new Set(list?.map(({ session_id }) => session_id)));
  return status
    .filter(({ session_id }) => open?.has(session_id))
    .map((session) => ({ ...session, isTask: ofTasks?.has(session.session_id) === true }));
}

export const hasOnlyCommits = ({ ahead, changed_files }: Session): boolean => !!ahead && changed_files === 0;

const OPERATIONS = new Set<string | null>([
  "rebase",
  "am",
  "merge",
  "cherry-pick",
  "revert",
  "bisect",
] satisfies GitOperation[]);

/** Another host's worktree is always unknown, and its figures say so. */
export function describeCondition({ condition }: Session): string | null {
  if (OPERATIONS.has(condition)) return `has an unfinished ${condition}`;
  return condition === "unknown" ? null : condition;
}

/** `sync` refuses a worktree that is in the middle of something, such as the merge that it began. */
export function resolveStep(branch: string, session: Session | undefined): Item["steps"][number] {
  if (!session || !OPERATIONS.has(session.condition))
    return step("Resolve it now", "session", "sync", branch, "--resolve");
  return { why: `Finish its ${session.condition}`, command: `git -C ${quoteWord(session.worktree)} status` };
}

export function describeConflict(
  { branches, paths, with_target }: Answer<"forecast">["conflicts"][number],
  sessions: readonly Session[],
): Item {
  const [one = "", other = ""] = branches;
  const next = with_target
    ? resolveStep(
        one,
        sessions.find(({ branch }) => branch === one),
      )
    : step(`Once ${one} has landed, resolve it in ${other}`, "session", "sync", other, "--resolve");
  return { title: `${one} and ${other}`, detail: `in ${some(paths)}`, tone: "bad", branches, steps: [next] };
}
