import { Refusal } from "../contract/refusal.ts";
import { sha256Of } from "../host/sha256.ts";
import type { Attempt } from "./attempt.ts";

type Context = Pick<Attempt, "task" | "attempt" | "plan" | "session_id" | "base" | "head" | "inputs" | "model">;

/** Ties a worker to exactly one dispatch: its plan and method, its checkout, its inputs and instructions, its model. */
export function hashContext({ task, attempt, plan, session_id, base, head, inputs, model }: Context): string {
  return sha256Of([task, attempt, plan, session_id, base, head, inputs, model.fingerprint]);
}

/** STANDARD leaves the model to the client, ROUTED names one, and EXTENDED is for a long context. */
export function freezeModel(
  requested: string | null,
  agent: string | null,
  chosen: Attempt["model"]["policy"] | undefined,
): Attempt["model"] {
  const policy = chosen ?? (requested === null ? "STANDARD" : /\[\d+m\]$/i.test(requested) ? "EXTENDED" : "ROUTED");
  if (policy === "ROUTED" && requested === null)
    throw new Refusal("MISSING_ARGUMENT", "The policy ROUTED needs a model, from --model or the task's file");
  return { policy, requested, agent, fingerprint: sha256Of([policy, requested, agent]) };
}
