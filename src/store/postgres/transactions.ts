import { LIMITS } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import type { Value } from "../store.ts";
import { stateOf } from "./connection.ts";
import type { Link } from "./link.ts";
import { LOCK_KEY } from "./schema.ts";

const LOCK_NOT_AVAILABLE = "55P03";
/** How many writes may be on their way before their answers are awaited. */
const IN_FLIGHT = 256;

export const CLOCK = `to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

/** Begins a transaction that holds the team's one write lock. A holder that falls silent is ended by the server. */
export async function beginWrite(link: Link, schema: string, ...first: (() => Promise<unknown>)[]): Promise<unknown[]> {
  const deadline = process.uptime() + LIMITS.database_lock_seconds;
  for (;;) {
    try {
      const sent = [
        link.query("BEGIN ISOLATION LEVEL READ COMMITTED"),
        link.query(`SELECT pg_advisory_xact_lock(${LOCK_KEY})`, schema),
      ];
      return (await Promise.all([...sent, ...first.map((ask) => ask())])).slice(sent.length);
    } catch (error) {
      await rollBack(link);
      if (stateOf(error) !== LOCK_NOT_AVAILABLE) throw error;
      if (process.uptime() > deadline)
        throw new Refusal(
          "LOCK_CONTENTION",
          `Another host has been writing to the team's store for ${LIMITS.database_lock_seconds} s`,
          {
            next: [{ id: "team-status", why: "See the hosts", argv: ["team", "status"] }],
          },
        );
    }
  }
}

/** On a link that is lost, the server has done this by itself. */
export async function rollBack(link: Link): Promise<void> {
  if (link.isOpen()) await link.query("ROLLBACK").catch(() => {});
}

export interface Pipeline {
  run(sql: string, ...values: Value[]): Promise<void>;
  /** Waits for all that was sent, and throws the first failure. */
  settle(): Promise<void>;
}

/** Every round trip is made while all other hosts wait for the lock, so a write is sent without awaiting its answer. */
export function openPipeline(link: Link): Pipeline {
  const sent: Promise<unknown>[] = [];
  const settle = async (): Promise<void> => void (await Promise.all(sent.splice(0)));
  return {
    settle,
    async run(sql, ...values) {
      const answer = link.query(sql, ...values);
      answer.catch(() => {});
      if (sent.push(answer) >= IN_FLIGHT) await settle();
    },
  };
}
