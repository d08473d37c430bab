import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { StatementSyncInstance } from "@photostructure/sqlite";
import type { Context } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { readMembership } from "./membership.ts";
import { type Connection, resultCode, whenFree } from "./sqlite.ts";
import type { Reader, Store, Transaction, Value } from "./store.ts";

const DAMAGE = { SQLITE_CORRUPT: 11, SQLITE_NOTADB: 26 };
const UNAVAILABLE = { SQLITE_PERM: 3, SQLITE_READONLY: 8, SQLITE_IOERR: 10, SQLITE_FULL: 13, SQLITE_CANTOPEN: 14 };

const BEGIN_WRITE = "PRAGMA synchronous = FULL; BEGIN IMMEDIATE";
/** Every process that finds the store idle reads the whole log, so a long one would slow each start. */
const LONGEST_LOG_BYTES = 512 * 1024;

export function corruptStore(file: string, cause: string): Refusal {
  const advice =
    "Branches and worktrees are unharmed. Put back a copy of it with its -wal file, or move it aside and take each worktree over with `session create --adopt`";
  return new Refusal("REGISTRY_CORRUPT", `The store ${file} is damaged (${cause}). ${advice}`, { details: { file } });
}

export function explainSqliteError(file: string, error: unknown): unknown {
  const code = resultCode(error);
  if (code === undefined) return error;
  const { message } = error as Error;
  if (Object.values(DAMAGE).includes(code) || /no such (table|column)|has no column/.test(message))
    return corruptStore(file, message);
  if (!Object.values(UNAVAILABLE).includes(code)) return error;
  return new Refusal("STORE_UNAVAILABLE", `The store ${file} cannot be used: ${message}`, { details: { file } });
}

export interface SqliteStore extends Store {
  /** A write transaction with the bare connection, for changing the schema. */
  alter<T>(work: (connection: Connection) => T): Promise<T>;
}

export function sqliteStore(ctx: Context, connection: Connection, file: string): SqliteStore {
  const folder = path.dirname(file);
  const wasOwn = !readMembership(folder);
  const statements = new Map<string, StatementSyncInstance>();
  const prepared = (sql: string): StatementSyncInstance => {
    const statement = statements.get(sql) ?? connection.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  const reader: Reader = {
    host: "local",
    clock: async () => ctx.now().toISOString(),
    isHeldOnAnyHost: async () => false,
    all: async <Row>(sql: string, ...values: Value[]) => prepared(sql).all(...values) as Row[],
    get: async <Row>(sql: string, ...values: Value[]) => prepared(sql).all(...values)[0] as Row | undefined,
  };
  const log = (): fs.Stats | undefined => fs.statSync(`${file}-wal`, { throwIfNoEntry: false });
  const wait = { what: "the store", lockedFile: `${file}-shm`, pulse: () => log()?.mtimeMs };
  // SQLite empties its log when the last connection closes, but the addon only closes one once its statements are
  // collected. Its automatic checkpoint does not help either: the next process no longer knows that it happened.
  let wrote = false;
  const shortenLog = (longest: number): void => {
    try {
      if ((log()?.size ?? 0) > longest) connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // The write is safe in the log, and the next one tries again.
    }
  };
  const rollBack = (): void => {
    if (connection.isTransaction) connection.exec("ROLLBACK");
  };

  // One connection holds one transaction, so a command's concurrent uses take turns.
  let turn: Promise<unknown> = Promise.resolve();
  const transact = <T>(begin: string, work: () => Promise<T>): Promise<T> => {
    const result = turn.then(async () => {
      try {
        await whenFree(() => {
          rollBack();
          connection.exec(begin);
        }, wait);
        const value = await work();
        connection.exec("COMMIT");
        wrote ||= begin === BEGIN_WRITE;
        if (begin === BEGIN_WRITE) shortenLog(LONGEST_LOG_BYTES);
        return value;
      } catch (error) {
        rollBack();
        throw explainSqliteError(file, error);
      }
    });
    turn = result.catch(() => {});
    return result;
  };
  // Reading at once takes the snapshot here, where being busy is retried.
  const read = <T>(work: (reader: Reader) => Promise<T>): Promise<T> =>
    transact("BEGIN; PRAGMA schema_version", () => work(reader));

  return {
    ...reader,
    read,
    watch: (pollMs) => () => sleep(pollMs),
    all: (sql, ...values) => read(() => reader.all(sql, ...values)),
    get: (sql, ...values) => read(() => reader.get(sql, ...values)),
    write: (work) =>
      transact(BEGIN_WRITE, () => {
        if (wasOwn && readMembership(folder))
          throw new Refusal("STORE_UNAVAILABLE", "This clone has joined a team since the command began. Run it again");
        const run: Transaction["run"] = async (sql, ...values) => void prepared(sql).run(...values);
        return work({ ...reader, run, now: ctx.now().toISOString(), actor: ctx.actor });
      }),
    alter: (work) => transact(BEGIN_WRITE, async () => work(connection)),
    findDamage: async () => {
      const rows = await read(() => reader.all<{ integrity_check: string }>("PRAGMA integrity_check(10)"));
      return rows.map((row) => row.integrity_check).filter((verdict) => verdict !== "ok");
    },
    close: () => {
      if (wrote) shortenLog(0);
      connection.close();
    },
  };
}
