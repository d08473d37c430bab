import type { HealthSettings } from "../../contract/config.ts";
import type { Gate } from "../attempt.ts";

export type Reading = Gate["reading"];

/** The share of a limit from which the gate warns. */
const WARN_AT = 0.8;
const MEASURES = ["minutes", "compactions", "tokens", "cost_usd"] as const;
const WORST_FIRST = ["ROTATE_REQUIRED", "UNKNOWN", "UNSUPPORTED", "WARNING"] as const;

export const ADVICE: Record<Gate["status"], string> = {
  HEALTHY: "Go on",
  WARNING: "Commit what you have, and dispatch nothing new",
  ROTATE_REQUIRED: "Write a handoff with `hedgerow task rotate --note`, and end your turn",
  UNKNOWN: "The client's figures cannot be read, which does not count as healthy",
  UNSUPPORTED: "The client does not offer these figures, which does not count as healthy",
};

export function hasLimits(limits: HealthSettings = {}): boolean {
  return MEASURES.some((measure) => limits[measure] !== undefined);
}

function judgeOne(measure: string, value: Reading["minutes"], limit: number): [Gate["status"], string] | undefined {
  if (value === "unknown") return ["UNKNOWN", `${measure} cannot be read, so its limit of ${limit} cannot be enforced`];
  if (value === "unsupported")
    return ["UNSUPPORTED", `this agent does not report ${measure}, so its limit of ${limit} cannot be enforced`];
  const shown = Number(value.toFixed(4));
  if (value > limit) return ["ROTATE_REQUIRED", `${measure} is ${shown}, past its limit of ${limit}`];
  return value > 0 && value >= limit * WARN_AT
    ? ["WARNING", `${measure} is ${shown}, near its limit of ${limit}`]
    : undefined;
}

/** Only a figure with a limit counts. Where there is no limit at all, the question is whether the client can be read. */
export function judgeHealth(reading: Reading, limits: HealthSettings = {}): Pick<Gate, "status" | "reasons"> {
  if (!hasLimits(limits)) {
    const status = { unknown: "UNKNOWN", unsupported: "UNSUPPORTED" } as const;
    return { status: typeof reading.tokens === "number" ? "HEALTHY" : status[reading.tokens], reasons: [] };
  }
  const verdicts = MEASURES.flatMap((measure) => {
    const limit = limits[measure];
    const verdict = limit === undefined ? undefined : judgeOne(measure, reading[measure], limit);
    return verdict ? [verdict] : [];
  });
  return {
    status: WORST_FIRST.find((worst) => verdicts.some(([status]) => status === worst)) ?? "HEALTHY",
    reasons: verdicts.map(([, reason]) => reason),
  };
}
