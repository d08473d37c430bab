import type { Usage } from "../tasks/attempt.ts";

const CENT = 0.01;

/** Shares `--max-cost` out, so that the workers that run at once cannot together be allowed more than is left. */
export interface Budget {
  /** What the next worker may spend, or undefined when nothing is left for it. `rivals` is how many may run at once. */
  grant(rivals: number): number | undefined;
  /** A cost that is not known counts as all that was granted. */
  settle(granted: number, cost: Usage["cost_usd"]): void;
}

export function openBudget(maxUsd: number): Budget {
  let [left, holders] = [maxUsd, 0];
  return {
    grant(rivals) {
      if (left < Math.min(CENT, maxUsd)) return undefined;
      const share = Math.min(left, Math.max(CENT, left / Math.max(1, rivals - holders)));
      left -= share;
      holders++;
      return share;
    },
    settle(granted, cost) {
      holders--;
      if (typeof cost === "number") left += granted - cost;
    },
  };
}
