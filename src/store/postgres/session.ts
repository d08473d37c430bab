import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import { Outage } from "./connection.ts";
import { type Link, openLink } from "./link.ts";
import { LOCK_KEY } from "./schema.ts";

/** A process's standing with the database, over however many connections that takes. */
export interface Session {
  /** Runs work on an open link, after all earlier work. */
  use<T>(work: (link: Link) => Promise<T>): Promise<T>;
  /** From now on, work that meets an outage is repeated until `signal` aborts. */
  waitOutOutages(signal: AbortSignal, say: (news: string) => void): void;
  isPatient(): boolean;
  /** The locks that it holds. Each is taken again on a new link, and is aborted if another process got it meanwhile. */
  locks: Map<string, AbortController>;
  /** Called for each write to the store, by any host, once `listen` has been called. */
  listeners: Set<() => void>;
  listen(): Promise<void>;
  /** How often they have been called. */
  notices(): number;
  close(): void;
}

const RETRY_MS = 500;
const PING_MS = 2000;
/** The server may hold a lock for this process's own last connection for that long. */
const RETAKE_TRIES = 30;

export async function tryLock(link: Link, key: string): Promise<boolean> {
  const [row] = await link.query<{ taken: boolean }>(
    `SELECT pg_try_advisory_lock(${LOCK_KEY}) AS taken, set_config('idle_session_timeout', '${LIMITS.database_silence_seconds}s', false)`,
    key,
  );
  return row?.taken ?? false;
}

export function openSession(url: string, schema: string): Session {
  const locks = new Map<string, AbortController>();
  const listeners = new Set<() => void>();
  let link: Link | undefined;
  let patience: { signal: AbortSignal; say(news: string): void } | undefined;
  let turn: Promise<unknown> = Promise.resolve();
  let [isListening, isPinging, isClosed] = [false, false, false];

  let notices = 0;
  const notify = (): void => {
    notices++;
    for (const listener of listeners) listener();
  };
  const linked = async (): Promise<Link> => {
    if (link?.isOpen()) return link;
    if (isClosed) throw new Refusal("CANCELLED", "The command has ended");
    const fresh = await openLink(url, schema, notify);
    if (isListening) await fresh.script(`LISTEN ${schema}`);
    for (const [key, holder] of locks) {
      let tries = 0;
      while (!(await tryLock(fresh, key)) && ++tries < RETAKE_TRIES) await sleep(RETRY_MS);
      if (tries === RETAKE_TRIES) holder.abort();
    }
    link = fresh;
    notify();
    return fresh;
  };
  const persist = async <T>(work: (link: Link) => Promise<T>): Promise<T> => {
    for (let failures = 0; ; failures++) {
      try {
        const result = await work(await linked());
        if (failures > 0) patience?.say("The team's database is back");
        return result;
      } catch (error) {
        if (!(error instanceof Outage) || !patience || patience.signal.aborted) throw error;
        if (failures === 0) patience.say(`${error.message}. Waiting for it`);
        await sleep(RETRY_MS);
      }
    }
  };
  // Through a proxy that answers TCP's own probes, only silence shows the server that a holder of locks is gone.
  const pinger = setInterval(() => {
    if (locks.size === 0 || isPinging) return;
    isPinging = true;
    void use((open) => open.query("SELECT 1"))
      .catch(() => {})
      .finally(() => {
        isPinging = false;
      });
  }, PING_MS).unref();
  const use: Session["use"] = (work) => {
    const result = turn.then(() => persist(work));
    turn = result.catch(() => {});
    return result;
  };

  return {
    use,
    locks,
    listeners,
    waitOutOutages(signal, say) {
      patience = { signal, say };
    },
    notices: () => notices,
    isPatient: () => patience !== undefined,
    listen: () =>
      use(async (open) => {
        if (!isListening) await open.script(`LISTEN ${schema}`);
        isListening = true;
      }),
    close() {
      isClosed = true;
      clearInterval(pinger);
      link?.close();
    },
  };
}
