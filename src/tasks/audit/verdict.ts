import type { Check } from "../attempt.ts";

/**
 * Who can mend a failed check: the `worker` in a correction, the `coordinator` by trying again, or only the `owner`.
 * `main-checkout` is for a write there that may be the owner's own.
 */
export type Remedy = "worker" | "coordinator" | "owner" | "main-checkout";

export interface Verdict extends Omit<Check, "id"> {
  remedy?: Remedy;
  warnings?: string[];
}

type Evidence = Check["evidence"];

export function pass(summary: string, evidence: Evidence = {}): Verdict {
  return { status: "pass", summary, evidence };
}

export function fail(remedy: Remedy, summary: string, evidence: Evidence = {}): Verdict {
  return { status: "fail", remedy, summary, evidence };
}

export function unknown(summary: string, evidence: Evidence = {}): Verdict {
  return { status: "unknown", remedy: "owner", summary, evidence };
}

/** Where a set of failed checks sends the task. */
export function decideRemedy(verdicts: readonly Verdict[]): Remedy | undefined {
  const remedies = new Set(verdicts.map(({ remedy }) => remedy));
  return (["owner", "coordinator", "worker", "main-checkout"] as const).find((remedy) => remedies.has(remedy));
}
