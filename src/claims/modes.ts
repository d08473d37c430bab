import * as v from "valibot";

/** From the weakest to the strongest. */
export const MODES = ["read", "write", "exclusive-write"] as const;
export const Mode = v.picklist(MODES, `must be one of ${MODES.join(", ")}`);
export type Mode = (typeof MODES)[number];

/** Raised when the meaning of the matrix, the policy or the patterns changes. */
export const CLAIM_RULES_VERSION = 1;

/** Whether two sessions may hold overlapping resources: `COMPATIBLE[held][asked]`. */
export const COMPATIBLE: Record<Mode, Record<Mode, boolean>> = {
  read: { read: true, write: true, "exclusive-write": false },
  write: { read: true, write: false, "exclusive-write": false },
  "exclusive-write": { read: false, write: false, "exclusive-write": false },
};

export const OPERATION_POLICY = {
  "source-write": "write",
  stage: "write",
  commit: "exclusive-write",
  "branch-mutation": "exclusive-write",
  push: "exclusive-write",
  cleanup: "exclusive-write",
} as const satisfies Record<string, Mode>;
export type Operation = keyof typeof OPERATION_POLICY;

export function grants(held: Mode, needed: Mode): boolean {
  return MODES.indexOf(held) >= MODES.indexOf(needed);
}
