import { CONTRACT_ID } from "../contract/envelope.ts";
import { LIFECYCLES, MOVES, TRANSITIONS } from "../sessions/lifecycle.ts";
import { TASK_STATES, TASK_TRANSITIONS } from "../tasks/lifecycle.ts";
import { decideMove } from "./moves.ts";

export interface StateMachine {
  name: string;
  summary: string;
  initial: string;
  states: string[];
  transitions: { event: string; from: string; to: string; condition: string | null }[];
}

export interface StateManifest {
  contract_id: string;
  manifest_version: number;
  machines: StateMachine[];
}

/** The state machines, from the lifecycle tables. */
export function generateStateManifest(): StateManifest {
  return { contract_id: CONTRACT_ID, manifest_version: 1, machines: [sessionRecord(), sessionLifecycle(), task()] };
}

/** JSON with sorted keys and a final newline. Equal manifests give equal bytes. */
export function serializeStateManifest(manifest: StateManifest = generateStateManifest()): string {
  const sortKeys = (_key: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return `${JSON.stringify(manifest, sortKeys, 2)}\n`;
}

function sessionRecord(): StateMachine {
  const transitions = Object.entries(TRANSITIONS).map(([event, move]) => ({ event, ...move, condition: null }));
  return {
    name: "session-record",
    summary: "The state that the store holds for a session",
    initial: TRANSITIONS.activate.from,
    states: [...new Set(transitions.flatMap(({ from, to }) => [from, to]))],
    transitions,
  };
}

function sessionLifecycle(): StateMachine {
  return {
    name: "session-lifecycle",
    summary: "What observing a session shows, and the commands that end or restore it",
    // A fresh session holds no work.
    initial: "close-ready",
    states: [...LIFECYCLES],
    transitions: LIFECYCLES.flatMap((lifecycle) => MOVES.map((move) => decideMove(lifecycle, move)))
      .filter(({ allowed, idempotent }) => allowed && !idempotent)
      .map(({ command, from, to, condition }) => ({ event: command, from, to, condition })),
  };
}

function task(): StateMachine {
  return {
    name: "task",
    summary: "How a task moves from the plan to accepted work",
    initial: "queued",
    states: [...TASK_STATES],
    transitions: Object.entries(TASK_TRANSITIONS).flatMap(([event, { from, to, guard }]) =>
      from.map((state) => ({ event, from: state, to, condition: guard === "none" ? null : guard })),
    ),
  };
}
