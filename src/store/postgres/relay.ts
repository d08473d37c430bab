import { randomBytes } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import { connect } from "./connection.ts";

export interface Relay {
  /** Reaches the database for as long as this process lives, and holds nothing of the real URL. */
  url: string;
  close(): void;
}

/** AuthenticationOk and ReadyForQuery, in PostgreSQL's protocol. */
const LOGGED_IN = Buffer.from("520000000800000000" + "5a0000000549", "hex");
const GREETING_MS = 5000;

/**
 * Lets the programs that Hedgerow starts call `hedgerow`, without giving them the database's password.
 * For each caller on loopback that knows the token, it logs in, and then passes the bytes on both ways.
 */
export async function openRelay(databaseUrl: string): Promise<Relay> {
  const token = randomBytes(24).toString("hex");
  const sockets = new Set<net.Socket>();
  const serve = async (caller: net.Socket): Promise<void> => {
    const [greeting] = await once(caller, "data", { signal: AbortSignal.timeout(GREETING_MS) });
    if (!(greeting as Buffer).includes(`user\0${token}\0`)) return void caller.destroy();
    const database = (await connect(databaseUrl)).connection.stream as net.Socket;
    database.removeAllListeners("data");
    if (caller.destroyed) return void database.destroy();
    caller.once("close", () => database.destroy());
    database.once("close", () => caller.destroy());
    caller.write(LOGGED_IN);
    caller.pipe(database).pipe(caller);
  };
  const server = net.createServer({ noDelay: true }, (caller) => {
    sockets.add(caller);
    caller.on("error", () => {}).once("close", () => sockets.delete(caller));
    serve(caller).catch(() => caller.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `postgres://${token}@127.0.0.1:${(server.address() as net.AddressInfo).port}/relay?sslmode=disable`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
