import pg from "pg";
import { LIMITS } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";

export type Connection = pg.Client;

const INT8 = 20;
/** Counts and serial numbers, which all fit. */
const TYPES: pg.CustomTypesConfig = {
  getTypeParser: ((id: number) => (id === INT8 ? Number : pg.types.getTypeParser(id))) as typeof pg.types.getTypeParser,
};

/** The connection was lost, or could not be made. Trying again later may work. */
export class Outage extends Refusal {}

const NEXT = [{ id: "team-status", why: "Try again once that is put right", argv: ["team", "status"] }];

/** A URL that is misread could put part of its password into a host's or database's name, and so into a message. */
function checked(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (
    !parsed ||
    !/^postgres(ql)?:$/.test(parsed.protocol) ||
    `${parsed.pathname}${parsed.search}${parsed.hash}`.includes("@")
  )
    throw new Refusal(
      "STORE_UNAVAILABLE",
      "HEDGEROW_DATABASE_URL is not of the form postgres://user:password@host/database. Percent-encode any special character in it",
      { next: NEXT },
    );
  // `sslmode` then means what PostgreSQL's own manual says.
  parsed.searchParams.set("uselibpqcompat", "true");
  return parsed.href;
}

export async function connect(url: string): Promise<Connection> {
  const connectionString = checked(url);
  try {
    const client = new pg.Client({
      connectionString,
      types: TYPES,
      fallback_application_name: "hedgerow",
      connectionTimeoutMillis: LIMITS.database_connect_seconds * 1000,
      query_timeout: LIMITS.database_silence_seconds * 1000,
      pipeline: true,
    });
    // The next query reports a connection that was lost meanwhile.
    client.on("error", () => {});
    return await client.connect();
  } catch (error) {
    throw explain(error);
  }
}

/** Without waiting for a server that may not answer. */
export function disconnect(client: Connection): void {
  client.end().catch(() => {});
  (client.connection.stream as import("node:net").Socket).destroySoon();
}

/** Lost connections, a server that stops or starts, too many connections, and one that was idle for too long. */
const PASSING = /^(08|57P0[1235]|53300|25P03)/;

/** For an error of the driver. */
export function explain(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const { message, code = "" } = error as { message: string; code?: string };
  const isFromServer = error instanceof pg.DatabaseError;
  if (code === "54000") return new Refusal("LIMIT_EXCEEDED", `A name is too long for the team's database: ${message}`);
  const Kind = !isFromServer || PASSING.test(code) ? Outage : Refusal;
  return new Kind(
    "STORE_UNAVAILABLE",
    `The team's database cannot be ${Kind === Outage ? "reached" : "used"}: ${message || code}`,
    {
      details: isFromServer ? { sqlstate: code } : {},
      next: NEXT,
    },
  );
}

export function stateOf(error: unknown): unknown {
  return error instanceof Refusal ? error.details.sqlstate : undefined;
}
