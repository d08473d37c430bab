import { shellLine } from "../host/programs.ts";
import type { ClientName } from "./events.ts";
import {
  badSettings,
  type FileEdit,
  isObject,
  type Json,
  parseSettings,
  readSettingsText,
  valueAt,
  withValue,
} from "./settings-file.ts";

// Both clients take hooks in one shape: { hooks: { <event>: [{ matcher, hooks: [{ type, command }] }] } }.

export interface HookSpec {
  event: string;
  matcher?: string;
  seconds: number;
  /** Without it, a hook that crashes or cannot be found lets the edit through. */
  blockOnFailure?: boolean;
}

export const COMMON_HOOKS: readonly HookSpec[] = [
  { event: "PreToolUse", matcher: "Edit|Write|NotebookEdit|Bash", seconds: 60, blockOnFailure: true },
  { event: "PostToolUse", matcher: "Bash", seconds: 60 },
  { event: "SessionStart", seconds: 30 },
  { event: "PreCompact", seconds: 30 },
  { event: "Stop", seconds: 30 },
];

/** Hedgerow's own entries, whichever installation wrote them. */
export function isOwnCommand(command: unknown): command is string {
  return typeof command === "string" && /hedgerow(\.cjs)?'? hook (claude|codex)$/.test(command);
}

function groupOf({ matcher, seconds, blockOnFailure }: HookSpec, command: string): Json {
  return {
    ...(matcher && { matcher }),
    hooks: [{ type: "command", command, timeout: seconds, ...(blockOnFailure && { onFailure: "block" }) }],
  };
}

function handlersOf(group: unknown): unknown[] {
  return isObject(group) && Array.isArray(group.hooks) ? group.hooks : [];
}

function isOwnHandler(handler: unknown): handler is Json & { command: string } {
  return isObject(handler) && isOwnCommand(handler.command);
}

function groupsAt(file: string, json: Json, event: string): unknown[] {
  const groups = valueAt(file, json, ["hooks", event]) ?? [];
  if (Array.isArray(groups)) return groups;
  throw badSettings(file, `has something other than a list at "hooks.${event}"`);
}

/** Adds or updates the hooks, or with no `launcher` removes them. An entry keeps its place, since Codex approves hooks by position. */
export function editHooks(
  file: string,
  client: ClientName,
  specs: readonly HookSpec[],
  launcher: readonly string[] | undefined,
): FileEdit {
  const before = readSettingsText(file);
  let after = before;
  for (const spec of specs) {
    const groups = groupsAt(file, parseSettings(file, after), spec.event);
    const own = launcher ? [groupOf(spec, shellLine([...launcher, "hook", client]))] : [];
    const edited = groups.flatMap((group) => {
      const others = handlersOf(group).filter((handler) => !isOwnHandler(handler));
      if (others.length === handlersOf(group).length) return [group];
      return others.length > 0 ? [{ ...(group as Json), hooks: others }] : own.splice(0);
    });
    const wanted = [...edited, ...own];
    if (wanted.length + groups.length > 0)
      after = withValue(file, after, ["hooks", spec.event], wanted.length > 0 ? wanted : undefined);
  }
  return { file, before, after };
}

/** Hedgerow's handlers in a settings file, by event. */
export function installedHooks(
  file: string,
  specs: readonly HookSpec[],
): Map<HookSpec, (Json & { command: string }) | undefined> {
  const json = parseSettings(file, readSettingsText(file));
  return new Map(specs.map((spec) => [spec, groupsAt(file, json, spec.event).flatMap(handlersOf).find(isOwnHandler)]));
}
