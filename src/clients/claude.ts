import path from "node:path";
import type { Context } from "../contract/context.ts";
import { LIMITS } from "../contract/limits.ts";
import type { Client } from "./client.ts";
import { COMMON_HOOKS } from "./hook-settings.ts";
import { isObject, type Json, parseSettings, readSettingsText, withValue } from "./settings-file.ts";

const HOOKS_FILE = ".claude/settings.local.json";

function configFolder({ env }: Context): string {
  return env.CLAUDE_CONFIG_DIR || path.join(env.HOME ?? "", ".claude");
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

  // The place that `claude mcp add` uses. A worktree would need its own copy of a `.mcp.json`.
  editMcp(ctx, repository, server) {
    const file = path.join(ctx.env.CLAUDE_CONFIG_DIR || (ctx.env.HOME ?? ""), ".claude.json");
    const before = readSettingsText(file);
    const entry = server && { type: "stdio", command: server[0], args: server.slice(1) };
    return {
      file,
      before,
      after: withValue(file, before, ["projects", repository, "mcpServers", "hedgerow"], entry),
      mode: 0o600,
    };
  },

  approval: "Claude Code asks once whether you trust this folder, and before it first uses a Hedgerow tool.",

  async findSilencers(ctx, repository) {
    // The first file that sets it decides.
    const files = [
      path.join(repository, HOOKS_FILE),
      path.join(repository, ".claude/settings.json"),
      path.join(configFolder(ctx), "settings.json"),
    ];
    const settings = files.map((file) => ({ file, json: parseSettings(file, readSettingsText(file)) }));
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
