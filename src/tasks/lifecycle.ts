import * as v from "valibot";

export const TASK_STATES = [
  "queued",
  "assigned",
  "running",
  "reported",
  "accepted",
  "correction",
  "blocked",
  "stopped",
] as const;
export const TaskState = v.picklist(TASK_STATES);
export type TaskState = (typeof TASK_STATES)[number];

export type Role = "coordinator" | "worker";

interface Transition {
  from: readonly TaskState[];
  to: TaskState;
  /** Null for what Hedgerow does by itself. */
  command: string | null;
  who: readonly Role[];
  guard: string;
}

const [COORDINATOR, WORKER, EITHER] = [["coordinator"], ["worker"], ["coordinator", "worker"]] as const;
const LEASED = ["assigned", "running"] as const;

/** How a task moves. One that the store does not know yet is `queued`. */
export const TASK_TRANSITIONS = {
  dispatch: { from: ["queued"], to: "assigned", command: "task dispatch", who: COORDINATOR, guard: "ready" },
  start: { from: ["assigned"], to: "running", command: "task start", who: WORKER, guard: "context-matches" },
  report: { from: ["running"], to: "reported", command: "task report", who: WORKER, guard: "current-epoch" },
  accept: { from: ["reported"], to: "accepted", command: "task accept", who: COORDINATOR, guard: "audit-passes" },
  correct: { from: ["reported"], to: "correction", command: "task audit", who: COORDINATOR, guard: "fixable-defect" },
  block: {
    from: ["reported"],
    to: "blocked",
    command: "task audit",
    who: COORDINATOR,
    guard: "unfinished-or-unproven",
  },
  revoke: { from: LEASED, to: "blocked", command: "task revoke", who: EITHER, guard: "none" },
  rotate: { from: ["running"], to: "blocked", command: "task rotate", who: EITHER, guard: "none" },
  expire: { from: LEASED, to: "blocked", command: null, who: [], guard: "lease-lapsed" },
  retry: {
    from: ["correction", "blocked"],
    to: "queued",
    command: "task retry",
    who: COORDINATOR,
    guard: "budget-left",
  },
  "fail-landing": { from: ["accepted"], to: "correction", command: null, who: [], guard: "conflict-or-failed-verify" },
  stop: {
    from: ["queued", ...LEASED, "reported", "correction", "blocked"],
    to: "stopped",
    command: "task stop",
    who: COORDINATOR,
    guard: "worker-gone",
  },
  reopen: { from: ["stopped", "accepted"], to: "queued", command: "task reopen", who: COORDINATOR, guard: "none" },
} as const satisfies Record<string, Transition>;

export type TaskEvent = keyof typeof TASK_TRANSITIONS;

export function allows(event: TaskEvent, state: TaskState): boolean {
  const { from }: Transition = TASK_TRANSITIONS[event];
  return from.includes(state);
}
