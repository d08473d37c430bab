import path from "node:path";
import type { Context } from "../contract/context.ts";
import { childProcess } from "../host/processes.ts";

/** The context of this process. The first Ctrl-C lets the command undo its work; a second one ends it at once. */
export function processContext(progress: Context["progress"]): Context {
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort());
  const env = { ...process.env };
  const script = path.join(import.meta.dirname, "hedgerow.cjs");
  return {
    cwd: currentFolder(),
    env,
    signal: interrupt.signal,
    actor: `${env.USER ?? env.USERNAME ?? "pid"}:${process.pid}`,
    launcher: [process.execPath, script],
    now: () => new Date(),
    progress,
    detach(cwd, argv) {
      childProcess()
        .spawn(process.execPath, [script, ...argv], {
          cwd,
          env,
          detached: true,
          stdio: "ignore",
          windowsHide: true,
        })
        .on("error", () => {})
        .unref();
    },
  };
}

/** A shell can be left in a folder that no longer exists, and `-C` must still work from there. */
function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? "/";
  }
}
