import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { readText, replaceFile } from "../host/files.ts";
import { listIntents } from "../store/intents.ts";
import type { Reader } from "../store/store.ts";
import type { Session } from "./session.ts";

// A worktree that a sandbox has once written to is confined for good: nothing in it may run on the host.

export function sandboxPath(commonDir: string, ...parts: string[]): string {
  return path.join(commonDir, "hedgerow", "sandbox", ...parts);
}

/** Outside the admin folder, which Git may prune. */
function markOf(adminDir: string): string {
  return sandboxPath(path.resolve(adminDir, "../.."), "confined", path.basename(adminDir));
}

/** The network that its code may have, which is the least that any of its runs had. Undefined when it is not confined. */
export function confinementOf(adminDir: string): "inherited" | "none" | undefined {
  const mark = readText(markOf(adminDir));
  return mark === undefined ? undefined : mark === "inherited" ? mark : "none";
}

export function markConfined(adminDir: string, network: "inherited" | "none"): void {
  const known = confinementOf(adminDir);
  if (known === network || known === "none") return;
  fs.mkdirSync(path.dirname(markOf(adminDir)), { recursive: true, mode: 0o700 });
  replaceFile(markOf(adminDir), network, { flush: true, draft: `${markOf(adminDir)}.${process.pid}` });
}

/** The host must not read or write where a running command could swap a folder for a link. */
export async function requireNoSandbox(reader: Reader, session: Session, what: string): Promise<void> {
  if (
    !(await listIntents(reader)).some(({ kind, session_id }) => kind === "sandbox" && session_id === session.session_id)
  )
    return;
  throw new Refusal(
    "WORKTREE_IN_USE",
    `A sandbox is running in ${session.branch}, and ${what} has to wait until it ends`,
    {
      next: [{ id: "read-log", why: "See what is running", argv: ["log", "--session", session.branch] }],
    },
  );
}
