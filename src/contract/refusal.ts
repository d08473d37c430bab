import * as v from "valibot";
import type { Code } from "./codes.ts";

export const NextAction = v.object({
  id: v.string(),
  why: v.string(),
  argv: v.array(v.string()),
  destructive: v.optional(v.boolean()),
});
/** A way on. `argv` holds the arguments to `hedgerow`. */
export type NextAction = v.InferOutput<typeof NextAction>;

export type Details = Record<string, unknown>;

/** The one error that Hedgerow raises on purpose: a code, its cause, and the ways on. */
export class Refusal extends Error {
  readonly code: Code;
  readonly details: Details;
  readonly next: NextAction[];

  constructor(code: Code, message: string, more: { details?: Details; next?: NextAction[] } = {}) {
    super(message);
    this.name = "Refusal";
    this.code = code;
    this.details = more.details ?? {};
    this.next = more.next ?? [];
  }

  /** The same refusal, with what a caller further up knows. */
  with(details: Details): Refusal {
    return new Refusal(this.code, this.message, { details: { ...this.details, ...details }, next: this.next });
  }
}

export const RUN_DOCTOR: NextAction = {
  id: "run-doctor",
  why: "Check Git, the store and the worktrees",
  argv: ["doctor"],
};
export const REPAIR: NextAction = {
  id: "repair",
  why: "Repair what can be repaired without loss",
  argv: ["doctor", "--fix"],
};
export const LIST_SESSIONS: NextAction = { id: "list-sessions", why: "See the sessions", argv: ["session", "list"] };

/** Gives any thrown value a code. A failed system call is the machine's fault; the rest are bugs. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (!(error instanceof Error)) return new Refusal("INTERNAL_ERROR", String(error));
  if (error.name === "AbortError") return new Refusal("CANCELLED", "Interrupted");
  if ("syscall" in error) return new Refusal("FILESYSTEM_ERROR", error.message);
  return new Refusal("INTERNAL_ERROR", error.message, { details: { stack: error.stack } });
}

/** A refusal that one process decides and another reports. */
export type StoredRefusal = Pick<Refusal, "code" | "message" | "details" | "next">;

export function storedRefusal({ code, message, details, next }: Refusal): StoredRefusal {
  return { code, message, details, next };
}

export function revivedRefusal({ code, message, ...more }: StoredRefusal): Refusal {
  return new Refusal(code, message, more);
}
