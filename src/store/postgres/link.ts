import type { Writable } from "node:stream";
import { LIMITS } from "../../contract/limits.ts";
import type { Value } from "../store.ts";
import { type Connection, connect, disconnect, explain, Outage } from "./connection.ts";

/** One connection, set up for one team's schema. */
export interface Link {
  query<Row>(sql: string, ...values: Value[]): Promise<Row[]>;
  /** For statements that have no values and are run once, and for several in one text. */
  script(sql: string): Promise<void>;
  isOpen(): boolean;
  close(): void;
}

const SILENCE_MS = LIMITS.database_silence_seconds * 1000;

const SETTINGS = {
  // The server must notice a host that is cut off, or that host's locks would stop all the others.
  idle_in_transaction_session_timeout: SILENCE_MS,
  tcp_user_timeout: SILENCE_MS,
  tcp_keepalives_idle: 4,
  tcp_keepalives_interval: 2,
  tcp_keepalives_count: 3,
  // Waiting for a lock in short spells tells a busy server from a silent one.
  lock_timeout: SILENCE_MS / 4,
  // A plan is kept from when its table was small, and must not turn into a scan as the table grows.
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  jit: "off",
};

const prepared = new Map<string, { name: string; text: string }>();

function statementOf(sql: string): { name: string; text: string } {
  let place = 0;
  const statement = prepared.get(sql) ?? { name: `s${prepared.size}`, text: sql.replaceAll("?", () => `$${++place}`) };
  prepared.set(sql, statement);
  return statement;
}

/** Statements that follow one another leave in one packet, and wake the server once. */
function gather(socket: Writable): void {
  if (socket.writableCorked > 0) return;
  socket.cork();
  process.nextTick(() => socket.uncork());
}

export async function openLink(url: string, schema: string, onNotice: () => void): Promise<Link> {
  const client: Connection = await connect(url);
  let isOpen = true;
  const close = (): void => {
    if (isOpen) disconnect(client);
    isOpen = false;
  };
  const fail = (error: unknown): never => {
    const refusal = explain(error);
    if (refusal instanceof Outage) close();
    throw refusal;
  };
  client.on("notification", onNotice).on("error", close).on("end", close);
  const link: Link = {
    query(sql, ...values) {
      gather(client.connection.stream);
      return client.query({ ...statementOf(sql), values }).then(({ rows }) => rows, fail);
    },
    script: (sql) => client.query(sql).then(() => {}, fail),
    isOpen: () => isOpen,
    close,
  };
  const settings = Object.entries({ ...SETTINGS, search_path: schema }).map(
    ([name, value]) => `SET ${name} = '${value}'`,
  );
  await link.script(settings.join("; ")).catch((error) => {
    close();
    throw error;
  });
  return link;
}
