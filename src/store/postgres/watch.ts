import { setTimeout as sleep } from "node:timers/promises";
import type { Watch } from "../store.ts";
import type { Session } from "./session.ts";

/** A lapsed lease or a dead process sends no notice, so a watcher also looks by itself. */
const QUIET_MS = 1000;

export function watchFor(session: Session, pollMs: number): Watch {
  let seen: number | undefined;
  return async (signal) => {
    if (seen === undefined) await session.listen();
    // A busy store would otherwise have its watchers read without a pause.
    await sleep(pollMs);
    if (seen === session.notices() && !signal?.aborted) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          session.listeners.delete(wake);
          signal?.removeEventListener("abort", wake);
          resolve();
        };
        const timer = setTimeout(wake, QUIET_MS);
        session.listeners.add(wake);
        signal?.addEventListener("abort", wake);
      });
    }
    seen = session.notices();
  };
}
