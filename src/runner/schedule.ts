import { byPriority, dependantsIn, type Graph } from "../tasks/plan/graph.ts";

/**
 * How a turn at a task ended. It is `done`, needs a slot `again`, is `left` over,
 * or is `held` by something that another task's end may clear.
 */
export type TurnEnd = "done" | "again" | "left" | "held";

export interface Scheduling {
  /** Only the tasks that are still to do. */
  graph: Graph;
  jobs: number;
  signal: AbortSignal;
  /** Whether two tasks must run in turn. */
  clash(a: string, b: string): boolean;
  /** Starts with a slot, which it frees once its worker has ended. It must not throw. */
  turn(task: string, freeSlot: () => void): Promise<TurnEnd>;
}

/** Audits and landings need no slot. If they fall behind, this keeps worktrees from piling up. */
export const TURNS_PER_JOB = 4;

/** Gives each task its turn once its dependencies are done. Resolves when nothing more can move. */
export function schedule({ graph, jobs, signal, clash, turn }: Scheduling): Promise<void> {
  const order = byPriority(graph);
  const rank = new Map(order.map((task, place) => [task, place]));
  const dependants = dependantsIn(graph);
  const unmet = new Map(order.map((task) => [task, graph.get(task)?.filter((name) => graph.has(name)).length ?? 0]));
  const ready = order.filter((task) => unmet.get(task) === 0);
  const retrying: string[] = [];
  /** Each with the count of endings when it was last tried. */
  const held = new Map<string, number>();
  /** How many endings a held task waits for. It doubles, or many held tasks would each be tried at every ending. */
  const patience = new Map<string, number>();
  /** From its first turn until it is done or left, a task keeps its scope. */
  const underWay = new Set<string>();
  let [slots, turns, endings] = [jobs, 0, 0];

  const next = (): string | undefined => {
    if (retrying.length > 0) return retrying.shift();
    const others = [...underWay];
    const place =
      turns < jobs * TURNS_PER_JOB ? ready.findIndex((task) => !others.some((other) => clash(task, other))) : -1;
    return place < 0 ? undefined : ready.splice(place, 1)[0];
  };

  const settle = (task: string, end: TurnEnd, endingsBefore: number): void => {
    if (end === "again") return void retrying.push(task);
    underWay.delete(task);
    const sorted = ready.length;
    if (end === "held") {
      held.set(task, endingsBefore);
      patience.set(task, 2 * (patience.get(task) ?? 0.5));
    } else endings++;
    for (const dependant of end === "done" ? (dependants.get(task) ?? []) : []) {
      const left = (unmet.get(dependant) ?? 0) - 1;
      unmet.set(dependant, left);
      if (left === 0) ready.push(dependant);
    }
    const isIdle = turns + ready.length + retrying.length === 0;
    for (const [waiter, since] of held)
      if (endings - since >= (isIdle ? 1 : (patience.get(waiter) ?? 1)) && held.delete(waiter)) ready.push(waiter);
    if (ready.length > sorted) ready.sort((a, b) => (rank.get(a) ?? 0) - (rank.get(b) ?? 0));
  };

  return new Promise((resolve, reject) => {
    const begin = (task: string): void => {
      const endingsBefore = endings;
      let hasSlot = true;
      const giveBack = (): void => {
        if (hasSlot) slots++;
        hasSlot = false;
      };
      slots--;
      turns++;
      underWay.add(task);
      turn(task, () => {
        giveBack();
        queueMicrotask(fill);
      }).then((end) => {
        giveBack();
        turns--;
        settle(task, end, endingsBefore);
        fill();
      }, reject);
    };
    const fill = (): void => {
      while (slots > 0 && !signal.aborted) {
        const task = next();
        if (task === undefined) break;
        begin(task);
      }
      if (turns === 0) resolve();
    };
    fill();
  });
}
