import path from "node:path";
import { contextFor, serveMcp } from "../api/context.ts";
import type { Context } from "../contract/context.ts";

/** The context of this process. The first Ctrl-C lets the command undo its work; a second one ends it at once. */
export function processContext(onProgress: Context["progress"]): Context {
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupt.abort());
  return {
    ...contextFor({ signal: interrupt.signal, onProgress }),
    serveMcp(ctx, tools) {
      leaveFolder(ctx);
      return serveMcp(ctx, tools);
    },
  };
}

/** A server that stayed in a worktree would keep others from closing that session. */
export function leaveFolder({ cwd }: Context): void {
  process.chdir(path.parse(cwd).root);
}
