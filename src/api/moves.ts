import * as v from "valibot";
import { LIFECYCLE_RULES, LIFECYCLES, type Lifecycle, MOVES } from "../sessions/lifecycle.ts";

export const LifecycleName = v.picklist(LIFECYCLES);
export const LifecycleCommand = v.picklist(MOVES.map(({ command }) => command));

export const TransitionDecision = v.object({
  command: LifecycleCommand,
  from: LifecycleName,
  to: LifecycleName,
  allowed: v.boolean(),
  idempotent: v.pipe(v.boolean(), v.description("It would succeed and change nothing")),
  condition: v.pipe(v.nullable(v.string()), v.description("What must also hold, such as `if-in-trash`")),
});

/** Reads one cell of the lifecycle table. */
export function decideMove(
  from: Lifecycle,
  { command, rule, to }: (typeof MOVES)[number],
): v.InferOutput<typeof TransitionDecision> {
  const outcome = LIFECYCLE_RULES[from][rule];
  const allowed = outcome !== "refused" && outcome !== "no";
  const idempotent = outcome === "repeats";
  const condition = outcome.startsWith("if-") ? outcome : null;
  return { command, from, to: allowed && !idempotent ? to : from, allowed, idempotent, condition };
}
