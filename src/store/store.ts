export type Value = string | number | null;

/** Runs SQL in the dialect that SQLite and PostgreSQL share, with `?` for each value. */
export interface Reader {
  /** The machine that this process is on, as the store names it. */
  readonly host: string;
  all<Row>(sql: string, ...values: Value[]): Promise<Row[]>;
  get<Row>(sql: string, ...values: Value[]): Promise<Row | undefined>;
  /** The store's clock, in ISO 8601. Leases go by it, since hosts' own clocks differ. */
  clock(): Promise<string>;
  /** Whether a lock that was taken with `Team.hold` is held. */
  isHeldOnAnyHost(name: string): Promise<boolean>;
}

export interface Transaction extends Reader {
  /** The store's clock at the start of the transaction, in ISO 8601. */
  readonly now: string;
  /** Who is writing, for the event log. */
  readonly actor: string;
  run(sql: string, ...values: Value[]): Promise<void>;
}

/** Resolves when the store may have changed since it last resolved, or when `signal` aborts. */
export type Watch = (signal?: AbortSignal) => Promise<void>;

/** What a store that several hosts share has beyond a local one. */
export interface Team {
  readonly name: string;
  readonly remote: string | null;
  /** Runs `work` under a lock that all hosts see, or gives undefined if it is held and `wait` is off. `lost` aborts if another host gets it during an outage. */
  hold<T>(
    signal: AbortSignal,
    name: string,
    options: { wait: boolean },
    work: (lost: AbortSignal) => Promise<T>,
  ): Promise<T | undefined>;
  /** For a long-lived process: from now on, an outage delays each call and no longer fails it. */
  waitOutOutages(signal: AbortSignal, say: (news: string) => void): void;
}

export interface OpenedStore {
  store: Store;
  file: string;
  /** The version that it had, which is 0 when there was none. */
  foundVersion: number;
  version: number;
}

export interface Store extends Reader {
  readonly team?: Team;
  /** For waiting on the store without reading it more often than every `pollMs`. */
  watch(pollMs: number): Watch;
  /** Several reads that see one state. */
  read<T>(work: (reader: Reader) => Promise<T>): Promise<T>;
  /** Holds the repository's one write lock, so keep it short and start no process. A throw rolls it back. After an outage, `work` may run again. */
  write<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
  /** The engine's own complaints about the stored data. */
  findDamage(): Promise<string[]>;
  close(): void;
}

type Row<T> = { [Column in keyof T]: Value };

export function insert<T extends Row<T>>(tx: Transaction, table: string, row: T): Promise<void> {
  const columns = Object.keys(row);
  return tx.run(
    `INSERT INTO ${table} (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})`,
    ...Object.values<Value>(row),
  );
}

export interface Page {
  limit: number;
  offset: number;
}

export interface Paged<Row> {
  rows: Row[];
  total: number;
  truncated: boolean;
}

/** One page of `SELECT columns FROM source ORDER BY order`. */
export async function readPage<Row>(
  reader: Reader,
  query: { columns: string; source: string; order: string; values: Value[] },
  page: Page,
): Promise<Paged<Row>> {
  const { columns, source, order, values } = query;
  const rows = await reader.all<Row>(
    `SELECT ${columns} FROM ${source} ORDER BY ${order} LIMIT ? OFFSET ?`,
    ...values,
    page.limit,
    page.offset,
  );
  const total = (await reader.get<{ total: number }>(`SELECT count(*) AS total FROM ${source}`, ...values))?.total ?? 0;
  return { rows, total, truncated: page.offset + rows.length < total };
}
