import fs from "node:fs";
import path from "node:path";
import type { Context } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, ifPresent, remove } from "../host/files.ts";
import { type Connection, connect, contention, isBusy, resultCode, type Wait, whenFree } from "./sqlite.ts";

// A lock is an open write transaction on an empty SQLite file, which the kernel ends when its process dies.
// Nothing else may open that file: closing any handle on it would drop the lock.

export interface Lock {
  file: string;
  what: string;
  /** Taken once, by one process, to show others that it lives (see `isHeld`). Its file goes with it. */
  singleUse?: boolean;
}

/** Tells hooks and other children which locks their ancestors hold. */
const HELD = "HEDGEROW_HELD_LOCKS";

/** Waits for the lock for as long as its holder lives and runs. */
export async function withLock<C extends Context, T>(ctx: C, lock: Lock, work: (ctx: C) => Promise<T>): Promise<T> {
  const wait: Wait = {
    what: lock.what,
    lockedFile: lock.file,
    signal: ctx.signal,
    pulse: () => entryAt(lock.file)?.mtimeMs,
  };
  const connection = open(lock);
  const announce = setTimeout(() => ctx.progress(`Waiting for the lock on ${lock.what}`), 2000);
  try {
    if (!tryTake(connection, lock)) {
      if (ctx.env[HELD]?.split("\n").includes(lock.file))
        throw await contention(
          wait,
          "which is waiting for this very call. Only claim verbs and reads work from a hook",
        );
      await whenFree(() => take(connection, lock), wait);
    }
    clearTimeout(announce);
    return await hold(ctx, lock, work);
  } finally {
    clearTimeout(announce);
    connection.close();
    if (lock.singleUse) remove(lock.file);
  }
}

/** Runs `work` only if the lock is free right now. */
export async function ifLockFree<C extends Context, T>(
  ctx: C,
  lock: Lock,
  work: (ctx: C) => Promise<T>,
): Promise<T | undefined> {
  const connection = open(lock);
  try {
    return tryTake(connection, lock) ? await hold(ctx, lock, work) : undefined;
  } finally {
    connection.close();
  }
}

/** Whether a single-use lock's process lives. It only reads, so two who ask at once do not take each other for that process. */
export function isHeld(lock: Lock): boolean {
  if (!entryAt(lock.file)) return false;
  const connection = open(lock);
  try {
    connection.exec("PRAGMA schema_version");
  } catch (error) {
    if (isBusy(error)) return true;
    throw unusable(lock, error);
  } finally {
    connection.close();
  }
  remove(lock.file);
  return false;
}

function open(lock: Lock): Connection {
  fs.mkdirSync(path.dirname(lock.file), { recursive: true });
  try {
    return connect(lock.file);
  } catch (error) {
    throw unusable(lock, error);
  }
}

function unusable({ file }: Lock, error: unknown): unknown {
  if (resultCode(error) === undefined) return error;
  const advice = "It holds no data, so it can be deleted while no Hedgerow command runs";
  return new Refusal(
    "STORE_UNAVAILABLE",
    `The lock file ${file} cannot be used (${(error as Error).message}). ${advice}`,
    { details: { file } },
  );
}

function take(connection: Connection, { singleUse }: Lock): void {
  connection.exec(`PRAGMA journal_mode = MEMORY; BEGIN ${singleUse ? "EXCLUSIVE" : "IMMEDIATE"}`);
}

function tryTake(connection: Connection, lock: Lock): boolean {
  try {
    take(connection, lock);
    return true;
  } catch (error) {
    if (isBusy(error)) return false;
    throw unusable(lock, error);
  }
}

async function hold<C extends Context, T>(ctx: C, lock: Lock, work: (ctx: C) => Promise<T>): Promise<T> {
  const beat = (): void => ifPresent(() => fs.utimesSync(lock.file, new Date(), new Date()));
  beat();
  const heartbeat = setInterval(beat, 1000).unref();
  try {
    return await work({ ...ctx, env: { ...ctx.env, [HELD]: [ctx.env[HELD], lock.file].filter(Boolean).join("\n") } });
  } finally {
    clearInterval(heartbeat);
  }
}
