import type { Context } from "../../contract/context.ts";
import { newId } from "../../contract/ids.ts";
import { Refusal } from "../../contract/refusal.ts";
import type { Membership } from "../membership.ts";
import { type Migration, newerStore } from "../migrations.ts";
import type { OpenedStore, Reader, Store, Transaction, Value } from "../store.ts";
import type { Link } from "./link.ts";
import { holdLock, isLockHeld } from "./locks.ts";
import { migrate, readVersion, schemaOf, WHERE } from "./schema.ts";
import { openSession, type Session } from "./session.ts";
import { beginWrite, CLOCK, openPipeline, rollBack } from "./transactions.ts";
import { watchFor } from "./watch.ts";

/** Opens a team's store and brings it up to date. Only `create` makes one that the database does not have. */
export async function openTeamStore(
  ctx: Context,
  url: string,
  membership: Membership,
  create: boolean,
  migrations: readonly Migration[],
): Promise<OpenedStore> {
  const schema = schemaOf(membership.team);
  const session = openSession(url, schema);
  try {
    const foundVersion = await session.use(async (link) => {
      const version = await readVersion(link);
      if (version === 0 && !create)
        throw new Refusal(
          "STORE_UNAVAILABLE",
          "The database that HEDGEROW_DATABASE_URL names does not hold the team that this clone joined",
        );
      if (version > migrations.length) throw newerStore(WHERE, version, migrations.length);
      if (version === migrations.length) return version;
      await beginWrite(link, schema);
      const found = await migrate(link, schema, migrations);
      await link.query("COMMIT");
      return found;
    });
    const store = teamStore(ctx, session, membership, migrations.length);
    return { store, file: `PostgreSQL, schema ${schema}`, foundVersion, version: migrations.length };
  } catch (error) {
    session.close();
    throw error;
  }
}

function teamStore(ctx: Context, session: Session, { team, host, remote }: Membership, version: number): Store {
  const schema = schemaOf(team);
  const readerOn = (query: Link["query"]): Reader => ({
    host,
    all: query,
    get: async <Row>(sql: string, ...values: Value[]) => (await query<Row>(sql, ...values))[0],
    clock: async () => (await query<{ now: string }>(`SELECT ${CLOCK} AS now`))[0]?.now ?? "",
    isHeldOnAnyHost: (name) => isLockHeld(query, `${schema} ${name}`),
  });

  const writer = newId(ctx);
  let serial = 0;
  const write: Store["write"] = <T>(work: (tx: Transaction) => Promise<T>) => {
    const own = ++serial;
    /** Set once COMMIT is on its way. If its answer is lost, the receipt tells whether it took effect. */
    let inDoubt: { value: T } | undefined;
    return session.use(async (link) => {
      const [[head] = []] = (await beginWrite(link, schema, () =>
        link.query(`SELECT ${CLOCK} AS now, version FROM store_version`),
      )) as { now: string; version: number }[][];
      const pipeline = openPipeline(link);
      try {
        if (!head || head.version !== version) throw newerStore(WHERE, head?.version ?? 0, version);
        if (
          inDoubt &&
          (await link.query("SELECT 1 FROM receipts WHERE writer = ? AND serial = ?", writer, own)).length > 0
        ) {
          await rollBack(link);
          return inDoubt.value;
        }
        const { now } = head;
        const value = await work({
          ...readerOn(link.query),
          clock: async () => now,
          run: pipeline.run,
          now,
          actor: `${ctx.actor}@${host}`,
        });
        if (session.isPatient())
          await pipeline.run(
            "INSERT INTO receipts VALUES (?, ?) ON CONFLICT (writer) DO UPDATE SET serial = excluded.serial",
            writer,
            own,
          );
        inDoubt = { value };
        await pipeline.run(`NOTIFY ${schema}`);
        await pipeline.run("COMMIT");
        await pipeline.settle();
        return value;
      } catch (error) {
        // A read that follows a failed write only says that the transaction has failed.
        await pipeline.settle().finally(() => rollBack(link));
        throw error;
      }
    });
  };

  return {
    ...readerOn((sql, ...values) => session.use((link) => link.query(sql, ...values))),
    read: (work) =>
      session.use(async (link) => {
        await link.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        return work(readerOn(link.query)).finally(() => rollBack(link));
      }),
    write,
    watch: (pollMs) => watchFor(session, pollMs),
    team: {
      name: team,
      remote,
      hold: (signal, name, options, work) => holdLock(session, signal, `${schema} ${name}`, options, work),
      waitOutOutages: session.waitOutOutages,
    },
    // The server checks its own pages.
    findDamage: async () => [],
    close: session.close,
  };
}
