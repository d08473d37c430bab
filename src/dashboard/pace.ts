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

const LEAST_PAUSE_MS = 10_000;
const PAUSE_FACTOR = 500;

/** The measure of work that is mostly Git's. */
export const wallMs = (): number => performance.now();

/** The measure of work done in this process, which a busy machine does not inflate. */
export function ownCpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Repeats `work` until the signal fires, so rarely that by `clock` it takes a fraction of a percent. */
export async function nowAndThen(
  signal: AbortSignal,
  clock: () => number,
  work: () => Promise<unknown>,
): Promise<void> {
  for (let cost = 0; ; ) {
    await rest(Math.max(LEAST_PAUSE_MS, cost * PAUSE_FACTOR), signal);
    if (signal.aborted) return;
    const began = clock();
    await work();
    cost = clock() - began;
  }
}
