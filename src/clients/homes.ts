import os from "node:os";
import path from "node:path";
import type { Context } from "../contract/context.ts";

export function userHome({ env }: Context): string {
  return env.HOME || os.homedir();
}

export function claudeHome(ctx: Context): string {
  return path.resolve(ctx.cwd, ctx.env.CLAUDE_CONFIG_DIR || path.join(userHome(ctx), ".claude"));
}

export function codexHome(ctx: Context): string {
  return path.resolve(ctx.cwd, ctx.env.CODEX_HOME || path.join(userHome(ctx), ".codex"));
}
