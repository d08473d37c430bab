import { type Code, EXIT, exitStatusOf } from "./codes.ts";
import { type Details, type NextAction, type Refusal, RUN_DOCTOR } from "./refusal.ts";

export const CONTRACT_ID = "hedgerow.v1";
const SCHEMA_VERSION = 1;

export interface Success {
  ok: true;
  command: string;
  schema_version: number;
  warnings: string[];
}

export interface Failure {
  ok: false;
  command: string;
  schema_version: number;
  code: Code;
  message: string;
  details: Details & { next_actions: NextAction[]; safe_actions: string[] };
}

export function success<Result extends object>(command: string, result: Result): Success & Result {
  return { ok: true, command, schema_version: SCHEMA_VERSION, warnings: [], ...result };
}

export function failure(command: string, { code, message, details, next }: Refusal): Failure {
  const actions = next.length > 0 ? next : [fallbackAction(command, code)];
  return {
    ok: false,
    command,
    schema_version: SCHEMA_VERSION,
    code,
    message,
    details: { ...details, next_actions: actions, safe_actions: actions.map(({ id }) => id) },
  };
}

function fallbackAction(command: string, code: Code): NextAction {
  const aboutTheInput = exitStatusOf(code) === EXIT.usage || /^(INVALID|CLAIM)_/.test(code);
  return aboutTheInput
    ? { id: "read-help", why: "See how to call it", argv: [...command.split(" ").filter(Boolean), "--help"] }
    : RUN_DOCTOR;
}
