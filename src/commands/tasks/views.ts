import { type Block, type Cell, done, note, type Tone, toned, type View } from "../../contract/view.ts";
import { shortSha } from "../../contract/wording.ts";
import type { Check } from "../../tasks/attempt.ts";
import type { Audited } from "../../tasks/audit/audit.ts";
import type { TaskState } from "../../tasks/lifecycle.ts";
import { type Standing, wayOn } from "../../tasks/transition.ts";

const TONES: Record<TaskState | "draft", Tone> = {
  draft: "dim",
  queued: "dim",
  assigned: "strong",
  running: "strong",
  reported: "strong",
  accepted: "good",
  correction: "warn",
  blocked: "bad",
  stopped: "dim",
};

export function taskStateCell(state: TaskState | "draft"): Cell {
  return toned(TONES[state], state);
}

export function viewMove(standing: Standing, what: string): View {
  return [done(`${what}. ${standing.task} is ${standing.state}`), { commands: [wayOn(standing)] }];
}

export function checksTable(checks: readonly Check[]): Block {
  const marks = {
    pass: toned("good", "✓"),
    fail: toned("bad", "✗"),
    unknown: toned("warn", "?"),
    unsupported: toned("dim", "-"),
  };
  return {
    rows: checks.map(({ id, status, summary }) => [
      marks[status],
      id,
      status === "fail" ? summary : toned("dim", summary),
    ]),
  };
}

export function viewChecks({ checks, evidence }: Audited): View {
  const output = checks.find(({ status, evidence }) => status === "fail" && evidence.output)?.evidence.output;
  return [
    checksTable(checks),
    typeof output === "string" && { verbatim: output },
    note(`The evidence is in ${evidence}`),
  ];
}

export function viewAudit(audited: Audited): View {
  const { task, state, commit } = audited;
  return [
    ...viewChecks(audited),
    done(`${task} ${state === "accepted" ? "is accepted" : "passes its audit"} at ${shortSha(commit ?? "")}`),
  ];
}
