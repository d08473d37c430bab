import path from "node:path";
import * as v from "valibot";
import { explainIssue } from "../contract/input.ts";
import { Refusal, RUN_DOCTOR } from "../contract/refusal.ts";

export interface EditedPath {
  path: string;
  /** It is deleted or moved away. */
  removed: boolean;
}

/** What an agent is doing, in no client's own terms. */
export type Action =
  | { kind: "edit"; paths: EditedPath[] }
  | { kind: "before-shell" | "after-shell"; command: string }
  | { kind: "session-start"; isCompacted: boolean }
  | { kind: "compaction" | "stop" | "other" }
  | { kind: "worktree-create"; name: string }
  | { kind: "worktree-remove"; worktree: string };

export interface AgentEvent {
  /** The client's own name for it. */
  name: string;
  cwd: string;
  conversation: string;
  transcript: string | null;
  action: Action;
}

const Name = v.pipe(v.string(), v.nonEmpty("must not be empty"));

/** The fields that Claude Code and Codex share. */
const Payload = v.looseObject({
  hook_event_name: Name,
  cwd: v.pipe(
    v.string(),
    v.check((cwd) => path.isAbsolute(cwd) && !cwd.includes("\0"), "must be an absolute path"),
  ),
  session_id: v.optional(v.string(), ""),
  transcript_path: v.nullish(v.string(), null),
});
export type Payload = v.InferOutput<typeof Payload>;

export function unreadable(cause: string): Refusal {
  return new Refusal("INVALID_HOOK_EVENT", `Hedgerow cannot read this event, so it cannot allow it: ${cause}`, {
    next: [RUN_DOCTOR],
  });
}

export function field<T>(schema: v.GenericSchema<unknown, T>, value: unknown, name = "the event"): T {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw unreadable(`${v.getDotPath(issue) ?? name} ${issue.input === undefined ? "is missing" : explainIssue(issue)}`);
}

export const PathText = v.pipe(v.string(), v.regex(/^[^\0]+$/, "must be a path"));

const LIFECYCLE = new Map<string, Action>([
  ["PreCompact", { kind: "compaction" }],
  ["Stop", { kind: "stop" }],
]);

export interface EventReader {
  /** The paths that a tool call would change, or undefined for a tool that edits nothing. */
  editedPaths(tool: string, input: Record<string, unknown>): EditedPath[] | undefined;
  /** The events that only this client has. */
  ownAction?(payload: Payload): Action | undefined;
}

export function readEvent(reader: EventReader, text: string): AgentEvent {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw unreadable(text.trim() === "" ? "nothing came on standard input" : "it is not JSON");
  }
  const payload = field(Payload, json);
  const { hook_event_name: name, cwd, session_id: conversation, transcript_path: transcript } = payload;
  const action = /^(PreToolUse|PostToolUse(Failure)?)$/.test(name)
    ? toolAction(reader, payload)
    : name === "SessionStart"
      ? { kind: "session-start" as const, isCompacted: payload.source === "compact" }
      : (LIFECYCLE.get(name) ?? reader.ownAction?.(payload));
  // An event that carries a tool call under a name that is not known may be an edit about to happen.
  if (!action && "tool_name" in payload) throw unreadable(`the event ${name} is not one that Hedgerow knows`);
  return { name, cwd, conversation, transcript, action: action ?? { kind: "other" } };
}

function toolAction(reader: EventReader, payload: Payload): Action {
  const tool = field(Name, payload.tool_name, "tool_name");
  const input = field(v.record(v.string(), v.unknown()), payload.tool_input, "tool_input");
  const isBefore = payload.hook_event_name === "PreToolUse";
  const paths = isBefore ? reader.editedPaths(tool, input) : undefined;
  if (paths) return { kind: "edit", paths };
  return tool === "Bash"
    ? { kind: isBefore ? "before-shell" : "after-shell", command: field(v.string(), input.command, "command") }
    : { kind: "other" };
}
