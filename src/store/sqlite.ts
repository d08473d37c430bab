import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { LIMITS } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { lockHolder } from "../host/processes.ts";
import { loadAddon } from "./addon.ts";

export type Connection = DatabaseSyncInstance;

let addon: ReturnType<typeof loadAddon> | undefined;

/** Loaded on demand, so that a command can start Git first. */
export function loadSqlite(): ReturnType<typeof loadAddon> {
  addon ??= loadAddon();
  return addon;
}

/** With no busy timeout: SQLite's own wait would block a server on a lock that the server holds. */
export function connect(file: string): Connection {
  return new (loadSqlite().DatabaseSync)(file, { timeout: 0 });
}

/** The addon gives no code for a failure while it lists rows, only SQLite's fixed words for it. */
const CODE_OF_MESSAGE: [RegExp, number][] = [
  [/database is locked/, 5],
  [/disk I\/O error/, 10],
  [/disk image is malformed|malformed database schema/, 11],
  [/disk is full/, 13],
  [/file is not a database/, 26],
];
const SQLITE_ERROR = 1;

/** SQLite's primary result code, for an error that it raised. */
export function resultCode(error: unknown): number | undefined {
  const { errcode, code, message = "" } = error as { errcode?: unknown; code?: unknown; message?: string };
  if (typeof errcode === "number") return errcode & 0xff;
  if (code !== "ERR_SQLITE_ERROR") return undefined;
  return CODE_OF_MESSAGE.find(([words]) => words.test(message))?.[1] ?? SQLITE_ERROR;
}

const [SQLITE_BUSY, SQLITE_PROTOCOL] = [5, 15];

export function isBusy(error: unknown): boolean {
  return resultCode(error) === SQLITE_BUSY || resultCode(error) === SQLITE_PROTOCOL;
}

export interface Wait {
  /** What is locked, for a person. */
  what: string;
  /** The file that the kernel's lock is on. */
  lockedFile: string;
  signal?: AbortSignal;
  /** A value that changes while the holder makes progress. */
  pulse(): unknown;
}

/** Repeats an attempt for as long as SQLite is busy and the holder shows life. */
export async function whenFree<T>(attempt: () => T, wait: Wait): Promise<T> {
  let pulse: unknown;
  let stalledSince = process.uptime();
  for (let pause = 1; ; pause = Math.min(pause * 1.5, 40)) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error)) throw error;
    }
    const latest = wait.pulse();
    if (latest !== pulse) [pulse, stalledSince] = [latest, process.uptime()];
    if (process.uptime() - stalledSince > LIMITS.lock_stall_seconds) {
      throw await contention(wait, `which has made no progress for ${LIMITS.lock_stall_seconds} s. Resume or end it`);
    }
    await sleep(pause * (0.5 + Math.random()), undefined, { signal: wait.signal });
  }
}

export async function contention({ what, lockedFile }: Wait, reason: string): Promise<Refusal> {
  const holder = await lockHolder(lockedFile);
  const name = holder ? `process ${holder.pid} (${holder.command.slice(0, 120)})` : "another process";
  return new Refusal("LOCK_CONTENTION", `The lock on ${what} is held by ${name}, ${reason}`, {
    details: { lock: what, holder_pid: holder?.pid ?? null },
    next: [{ id: "read-log", why: "See what ran last", argv: ["log"] }],
  });
}
