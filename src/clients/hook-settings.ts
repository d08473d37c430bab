import { shellLine } from "../host/programs.ts";
import type { Client } from "./client.ts";
import { badSettings } from "./file-change.ts";
import {
  isObject,
  type Json,
  parseSettings,
  type Settings,
  valueAt,
  withoutValue,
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

/** One of Hedgerow's handlers in a settings file. */
export interface InstalledHook {
  handler: Json & { command: string };
  matcher: unknown;
  /** The keys of its group, if it has that to itself, or else its own. */
  keys: (string | number)[];
  isAlone: boolean;
}

function groupsAt(file: string, json: Json, event: string): unknown[] {
  const groups = valueAt(file, json, ["hooks", event]) ?? [];
  if (Array.isArray(groups)) return groups;
  throw badSettings(file, `has something other than a list at "hooks.${event}"`);
}

export function installedHooks(file: string, json: Json, event: string): InstalledHook[] {
  return groupsAt(file, json, event).flatMap((group, groupIndex) => {
    if (!isObject(group) || !Array.isArray(group.hooks)) return [];
    const isAlone = group.hooks.length === 1;
    return group.hooks.flatMap((handler, index) => {
      const keys = ["hooks", event, groupIndex, ...(isAlone ? [] : ["hooks", index])];
      return isOwnCommand(handler?.command) ? [{ handler, matcher: group.matcher, keys, isAlone }] : [];
    });
  });
}

/** An entry keeps its place where it can, since Codex approves hooks by position. */
function editEvent(settings: Settings, text: string, spec: HookSpec, command: string | undefined): string {
  const { file } = settings;
  const { event, matcher, seconds, blockOnFailure } = spec;
  const json = parseSettings(file, text);
  const installed = installedHooks(file, json, event);
  const kept = command ? installed.find((hook) => hook.isAlone || hook.matcher === matcher) : undefined;
  const surplus = installed.findLast((hook) => hook !== kept);
  if (surplus) return editEvent(settings, withoutValue(settings, text, surplus.keys), spec, command);
  if (!command) return text;
  const handler = { type: "command", command, timeout: seconds, ...(blockOnFailure && { onFailure: "block" }) };
  const group = { ...(matcher && { matcher }), hooks: [handler] };
  return kept
    ? withValue(settings, text, kept.keys, kept.isAlone ? group : handler)
    : withValue(settings, text, ["hooks", event, groupsAt(file, json, event).length], group);
}

const BOM = "\uFEFF";

/** Adds or updates a client's hooks, or with no `launcher` removes them. */
export function editHooks(
  settings: Settings,
  text: string,
  client: Client,
  launcher: readonly string[] | undefined,
): string {
  const { file, quirks } = settings;
  const command = launcher && shellLine([...launcher, "hook", client.name]);
  const edited = client.hooks.reduce((sofar, spec) => editEvent(settings, sofar, spec, command), text);
  if (!launcher) return quirks.take(file, "bom") && !edited.startsWith(BOM) ? BOM + edited : edited;
  if (client.readsBom || !edited.startsWith(BOM)) return edited;
  quirks.note(file, "bom");
  return edited.slice(BOM.length);
}
