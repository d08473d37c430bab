import * as v from "valibot";
import { command as inspect } from "../commands/session/inspect.ts";
import { withRepoAsItIs } from "../commands/shared/repository.ts";
import { defineCommand } from "../contract/command.ts";
import { explainIssue } from "../contract/input.ts";
import { Refusal } from "../contract/refusal.ts";
import { selectSession } from "../ownership/select.ts";
import { toRecord } from "../ownership/session.ts";
import { decideState, observeState } from "../sessions/inspect.ts";
import { MOVES } from "../sessions/lifecycle.ts";
import { asJson, call, libraryError } from "./call.ts";
import * as moves from "./moves.ts";
import * as plain from "./observation.ts";
import type { CallOptions } from "./options.ts";
import type {
  Lifecycle,
  LifecycleCommand,
  SessionInspectInput,
  SessionObservation,
  SessionRecord,
  SessionState,
  TransitionDecision,
} from "./types.generated.ts";

export type { Lifecycle, LifecycleCommand, SessionObservation, SessionState, TransitionDecision };

export interface SessionStateSnapshot extends SessionState {
  session: SessionRecord;
  observation: SessionObservation;
  available_commands: LifecycleCommand[];
}

/** The very decision that `session close` makes and `session inspect` shows. Pure. */
export function classifyState(observation: SessionObservation): SessionState {
  return asJson(decideState(plain.fromObservation(checked("observation", plain.SessionObservation, observation))));
}

/** What a command does with a session in this lifecycle. Pure. */
export function transitionDecision(lifecycle: Lifecycle, command: LifecycleCommand): TransitionDecision {
  const index = moves.LifecycleCommand.options.indexOf(checked("command", moves.LifecycleCommand, command));
  return decisionsFor(lifecycle)[index] as TransitionDecision;
}

/** The commands that can move a session on from this lifecycle, some only on a condition. Pure. */
export function availableCommands(lifecycle: Lifecycle): LifecycleCommand[] {
  return decisionsFor(lifecycle).flatMap(({ command, allowed, idempotent }) => (allowed && !idempotent ? command : []));
}

/** Observes and classifies a session. Unlike a command, it does not even resume interrupted work. */
export function getSessionStateSnapshot(
  input?: SessionInspectInput,
  options?: CallOptions,
): Promise<SessionStateSnapshot> {
  return call("session inspect", snapshot, input, options) as Promise<SessionStateSnapshot>;
}

const snapshot = defineCommand({
  ...inspect,
  name: "session inspect",
  run: (ctx, input) =>
    withRepoAsItIs(ctx, async (repo): Promise<SessionStateSnapshot> => {
      const session = await selectSession(repo, input.session);
      const observation = plain.toObservation(await observeState(repo, session, input));
      const state = classifyState(observation);
      return {
        session: toRecord(session),
        ...state,
        available_commands: availableCommands(state.lifecycle),
        observation,
      };
    }),
});

function decisionsFor(lifecycle: Lifecycle): TransitionDecision[] {
  const from = checked("lifecycle", moves.LifecycleName, lifecycle);
  return MOVES.map((move) => moves.decideMove(from, move));
}

function checked<T>(name: string, schema: v.GenericSchema<T>, value: unknown): T {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const argument = [name, v.getDotPath(issue)].filter(Boolean).join(".");
  const problem = issue.input === undefined ? "is missing" : explainIssue(issue);
  throw libraryError(
    "session inspect",
    new Refusal("INVALID_ARGUMENT", `The ${argument} ${problem}`, { details: { argument } }),
  );
}
