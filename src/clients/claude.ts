import path from "node:path";
import type { Context } from "../contract/context.ts";
import { LIMITS } from "../contract/limits.ts";
import { claudeConversations } from "./claude-conversations.ts";
import { claudeHeadless } from "./claude-headless.ts";
import { claudeTranscripts } from "./claude-transcripts.ts";
import type { Client } from "./client.ts";
import { VERSION_FLAG } from "./headless.ts";
import { claudeHome, userHome } from "./homes.ts";
import { COMMON_HOOKS } from "./hook-settings.ts";
import { commandOf, serverEntry } from "./mcp-entry.ts";
import { isObject, type Json, parseSettings, valueAt, withoutValue, withValue } from "./settings-file.ts";

const HOOKS_FILE = ".claude/settings.local.json";

/** A file of the user's own settings, which lies at `inHome` unless the whole configuration has been moved. */
function userFile(ctx: Context, inHome: string): string {
  return ctx.env.CLAUDE_CONFIG_DIR
    ? path.join(claudeHome(ctx), path.basename(inHome))
    : path.join(userHome(ctx), inHome);
}

function serverKeys(repository: string): string[] {
  return ["projects", repository, "mcpServers", "hedgerow"];
}

function readServer(file: string, text: string, repository: string): unknown {
  return valueAt(file, parseSettings(file, text), serverKeys(repository));
}

function hasWellTypedPermissions({ permissions = {} }: Json): boolean {
  return isObject(permissions) && ["allow", "deny", "ask"].every((list) => Array.isArray(permissions[list] ?? []));
}

export const claude: Client = {
  name: "claude",
  title: "Claude Code",
  hooksFile: HOOKS_FILE,
  hooks: [
    ...COMMON_HOOKS,
    { event: "PostToolUseFailure", matcher: "Bash", seconds: 60 },
    { event: "WorktreeCreate", seconds: LIMITS.default_command_seconds },
    { event: "WorktreeRemove", seconds: 120 },
  ],
  readsBom: true,

  // The place that `claude mcp add` uses. A worktree would need its own copy of a `.mcp.json`.
  mcp: {
    file: (ctx) => userFile(ctx, ".claude.json"),
    read: readServer,
    edit(settings, text, repository, launcher) {
      const present = readServer(settings.file, text, repository);
      if (present && !commandOf(present)?.[1]?.endsWith("hedgerow.cjs")) return text;
      if (!launcher) return withoutValue(settings, text, serverKeys(repository));
      const entry = { type: "stdio", ...(present as Json), ...serverEntry(launcher, present) };
      return withValue(settings, text, serverKeys(repository), entry);
    },
  },

  sandbox: { settingsVariable: "CLAUDE_CONFIG_DIR", flags: () => [] },
  version: VERSION_FLAG,
  headless: claudeHeadless,
  transcripts: claudeTranscripts,
  conversations: claudeConversations,

  approval: "Claude Code asks once whether you trust this folder, and before it first uses a Hedgerow tool.",

  async findSilencers(ctx, repository) {
    // The first file that sets it decides.
    const files = [
      path.join(repository, HOOKS_FILE),
      path.join(repository, ".claude/settings.json"),
      userFile(ctx, ".claude/settings.json"),
    ];
    const settings = files.map((file) => ({ file, json: parseSettings(file) }));
    const deciding = settings.find(({ json }) => json.disableAllHooks !== undefined);
    return [
      ...(deciding?.json.disableAllHooks ? [`${deciding.file} sets disableAllHooks`] : []),
      ...settings
        .slice(0, 1)
        .flatMap(({ file, json }) =>
          hasWellTypedPermissions(json)
            ? []
            : `"permissions" in ${file} has the wrong type, so Claude Code ignores the whole file`,
        ),
    ];
  },
};
