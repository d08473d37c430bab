import type { NextAction } from "../../contract/refusal.ts";

/** A difference between the store and Git. */
export interface Drift {
  kind: string;
  message: string;
  session_id?: string;
  /** Only where a repair loses nothing. */
  fix?(): Promise<void>;
  next?: NextAction;
}
