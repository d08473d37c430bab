import type { Code, NextAction } from "./types.generated.ts";

/** What `--json` prints for a refusal. */
export interface Failure {
  ok: false;
  command: string;
  schema_version: number;
  code: Code;
  message: string;
  details: { next_actions: NextAction[]; safe_actions: string[]; [detail: string]: unknown };
}

/** A refusal. It has the fields of the failure envelope, and `JSON.stringify` gives that envelope. */
export class HedgerowError extends Error implements Failure {
  override readonly name: "HedgerowError" = "HedgerowError";
  readonly ok: false = false;
  readonly command: string;
  readonly schema_version: number;
  readonly code: Code;
  readonly details: Failure["details"];

  constructor(failure: Failure) {
    super(failure.message);
    this.command = failure.command;
    this.schema_version = failure.schema_version;
    this.code = failure.code;
    this.details = failure.details;
  }

  toJSON(): Failure {
    const { ok, command, schema_version, code, message, details } = this;
    return { ok, command, schema_version, code, message, details };
  }
}
