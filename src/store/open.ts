import fs from "node:fs";
import path from "node:path";
import type { Context } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, remove } from "../host/files.ts";
import { withLock } from "./lock.ts";
import { JOIN_TEAM, readMembership } from "./membership.ts";
import { type ColumnTypes, MIGRATIONS, type Migration, newerStore } from "./migrations.ts";
import { type Connection, connect } from "./sqlite.ts";
import { corruptStore, explainSqliteError, sqliteStore } from "./sqlite-store.ts";
import type { OpenedStore } from "./store.ts";

const COLUMN_TYPES: ColumnTypes = { text: "TEXT", serial: "INTEGER PRIMARY KEY" };

/** Opens the clone's store: the team's once it has joined one, and never the local one again. */
export async function openStore(
  ctx: Context,
  folder: string,
  create: boolean,
  migrations = MIGRATIONS,
): Promise<OpenedStore> {
  const [membership, url] = [readMembership(folder), ctx.databaseUrl];
  if (!membership && !url) return openLocalStore(ctx, folder, create, migrations);
  if (!membership || membership.pending) {
    const cause = membership
      ? "This clone's `team join` was interrupted"
      : "HEDGEROW_DATABASE_URL is set, and this clone has not joined that team. Join it, or unset the variable";
    throw new Refusal("STORE_UNAVAILABLE", cause, { next: [JOIN_TEAM] });
  }
  if (!url)
    throw new Refusal(
      "STORE_UNAVAILABLE",
      `This clone has joined a team as ${membership.host}, so it needs HEDGEROW_DATABASE_URL`,
      {
        next: [{ id: "team-status", why: "Set it, and check the connection", argv: ["team", "status"] }],
      },
    );
  return (await import("./postgres/store.ts")).openTeamStore(ctx, url, membership, false, migrations);
}

/** Opens the store in `folder` and brings it up to date. Without `create`, a missing one reads as empty and stays missing. */
export async function openLocalStore(
  ctx: Context,
  folder: string,
  create: boolean,
  migrations = MIGRATIONS,
): Promise<OpenedStore> {
  const file = path.join(folder, "registry.db");
  const found = entryAt(file);
  // SQLite would take an empty file for a new database, and delete its log.
  if (found?.size === 0) throw corruptStore(file, "it is empty");
  let store: ReturnType<typeof sqliteStore> | undefined;
  try {
    if (!found && create) await createStore(ctx, file, migrations);
    store = sqliteStore(ctx, connect(found || create ? file : ":memory:"), file);
    const version = (await store.get<{ user_version: number }>("PRAGMA user_version"))?.user_version ?? 0;
    if (found && version < 1) throw corruptStore(file, "it is not a Hedgerow store");
    if (version !== migrations.length) await store.alter((connection) => migrate(connection, file, migrations));
    return { store, file, foundVersion: found ? version : 0, version: migrations.length };
  } catch (error) {
    store?.close();
    throw explainSqliteError(file, error);
  }
}

/** Builds it under another name, so that a store that exists is always a whole one. */
async function createStore(ctx: Context, file: string, migrations: readonly Migration[]): Promise<void> {
  await withLock(
    ctx,
    { file: path.join(path.dirname(file), "locks", "new-store"), what: "the new store" },
    async () => {
      if (entryAt(file)) return;
      const draft = `${file}.draft`;
      for (const suffix of ["", "-journal", "-wal", "-shm"]) remove(draft + suffix);
      const connection = connect(draft);
      try {
        connection.exec("BEGIN");
        migrate(connection, file, migrations);
        connection.exec("COMMIT; PRAGMA journal_mode = WAL");
      } finally {
        connection.close();
      }
      // A log left by a store that was moved aside must not be replayed into this one.
      if (entryAt(`${file}-wal`)) fs.renameSync(`${file}-wal`, `${file}-wal.orphaned`);
      fs.renameSync(draft, file);
    },
  );
}

/** Reads the version again, now under the write lock: another process may have migrated first. */
function migrate(connection: Connection, file: string, migrations: readonly Migration[]): void {
  const { user_version: version } = connection.prepare("PRAGMA user_version").get() as { user_version: number };
  if (version > migrations.length) throw newerStore(`The store ${file}`, version, migrations.length).with({ file });
  for (const migration of migrations.slice(version)) connection.exec(migration(COLUMN_TYPES));
  connection.exec(`PRAGMA user_version = ${migrations.length}`);
}
