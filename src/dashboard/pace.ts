import { setTimeout as sleep } from "node:timers/promises";

/** Resolves when the time is up or the signal fires. */
export function rest(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}

/**
 * Gives a way to ask for `work`, which resolves once a run that began after the asking has ended. Runs never overlap,
 * and each is followed by a rest of `restFactor` times its length, which bounds its share of the machine.
 */
export function paced(signal: AbortSignal, restFactor: number, work: () => Promise<void>): () => Promise<void> {
  let rested = Promise.resolve();
  let lastLength = 0;
  let next: Promise<void> | undefined;
  return () => {
    next ??= rested.then(() => {
      next = undefined;
      const began = performance.now();
      const run = signal.aborted ? Promise.resolve() : Promise.resolve().then(work);
      rested = run.then(() => {
        // One slow run, such as the first, must not hold up the next news.
        const length = performance.now() - began;
        const usual = Math.min(length, lastLength);
        lastLength = length;
        return rest(usual * restFactor, signal);
      });
      return run;
    });
    return next;
  };
}
