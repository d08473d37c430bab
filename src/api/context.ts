import path from "node:path";
import type { Context, ToolSet } from "../contract/context.ts";
import { childProcess } from "../host/processes.ts";
import type { CallOptions } from "./options.ts";

/** The context of a call from this process. Every face starts from it. */
export function contextFor({ cwd = ".", env: given = process.env, signal, onProgress }: CallOptions): Context {
  const env = { ...given };
  // Every bundle lies beside the launcher.
  const script = path.join(import.meta.dirname, "hedgerow.cjs");
  const ctx: Context = {
    cwd: path.isAbsolute(cwd) ? cwd : path.resolve(currentFolder(), cwd),
    env,
    signal: signal ?? new AbortController().signal,
    actor: `${env.USER ?? env.USERNAME ?? "pid"}:${process.pid}`,
    launcher: [process.execPath, script],
    now: () => new Date(),
    progress(message) {
      try {
        onProgress?.(message);
      } catch {
        // It is called from timers and from the middle of Git work, neither of which may be broken off.
      }
    },
    detach(folder, argv) {
      childProcess()
        .spawn(process.execPath, [script, ...argv], {
          cwd: folder,
          env,
          detached: true,
          stdio: "ignore",
          windowsHide: true,
        })
        .on("error", () => {})
        .unref();
    },
    serveMcp,
    serveDashboard: async (place) => (await import("../dashboard/server.ts")).serve(ctx, place),
  };
  return ctx;
}

export async function serveMcp(ctx: Context, tools: ToolSet): Promise<void> {
  return (await import("../mcp/server.ts")).serve(ctx, tools);
}

/** A shell can be left in a folder that no longer exists, and `-C` must still work from there. */
function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return path.resolve("/", process.env.PWD ?? "");
  }
}
