export type Value = string | number | null;

/** Runs SQL in the dialect that SQLite and PostgreSQL share, with `?` for each value. */
export interface Reader {
  /** The machine that this process is on, as the store names it. */
  readonly host: string;
  all<Row>(sql: string, ...values: Value[]): Promise<Row[]>;
  get<Row>(sql: string, ...values: Value[]): Promise<Row | undefined>;
}

export interface Transaction extends Reader {
  /** The store's clock at the start of the transaction, in ISO 8601. */
  readonly now: string;
  /** Who is writing, for the event log. */
  readonly actor: string;
  run(sql: string, ...values: Value[]): Promise<void>;
}

export interface Store extends Reader {
  /** Several reads that see one state. */
  read<T>(work: (reader: Reader) => Promise<T>): Promise<T>;
  /** Holds the repository's one write lock, so keep it short and start no process. A throw rolls it back. */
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
