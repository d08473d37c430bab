import { insert, type Page, type Paged, type Reader, readPage, type Transaction } from "../store/store.ts";
import type { Session } from "./session.ts";

type Row = Omit<Session, "purged" | "elsewhere">;

const OPEN = "state <> 'closed'";

function placed<S extends Session | undefined>({ host }: Reader, session: S): S {
  return session && session.host !== host ? { ...session, elsewhere: true } : session;
}

export function insertSession(tx: Transaction, session: Row): Promise<void> {
  return insert(tx, "sessions", session);
}

export async function updateSession(tx: Transaction, session: Session, changes: Partial<Row>): Promise<Session> {
  const changed = { updated_at: tx.now, ...changes };
  const columns = Object.keys(changed).map((column) => `${column} = ?`);
  await tx.run(
    `UPDATE sessions SET ${columns.join(", ")} WHERE session_id = ?`,
    ...Object.values(changed),
    session.session_id,
  );
  return { ...session, ...changed };
}

/** Only for a session that never became active. */
export function deleteSession(tx: Transaction, sessionId: string): Promise<void> {
  return tx.run("DELETE FROM sessions WHERE session_id = ?", sessionId);
}

async function withFate(reader: Reader, session: Session | undefined): Promise<Session | undefined> {
  if (session?.state !== "closed") return session;
  const inTrash = await reader.get("SELECT session_id FROM trash WHERE session_id = ?", session.session_id);
  return inTrash ? session : { ...session, purged: true };
}

export async function sessionById(reader: Reader, sessionId: string): Promise<Session | undefined> {
  return withFate(
    reader,
    placed(reader, await reader.get<Session>("SELECT * FROM sessions WHERE session_id = ?", sessionId)),
  );
}

/** The open session on a branch, else the last one that ended there. */
export async function sessionByBranch(reader: Reader, branch: string): Promise<Session | undefined> {
  const session = await reader.get<Session>(
    "SELECT * FROM sessions WHERE branch = ? ORDER BY state = 'closed', host <> ?, updated_at DESC, session_id DESC LIMIT 1",
    branch,
    reader.host,
  );
  return withFate(reader, placed(reader, session));
}

export function openSessionBy(
  reader: Reader,
  column: "admin_name" | "worktree" | "branch" | "target",
  value: string,
): Promise<Session | undefined> {
  return reader.get(`SELECT * FROM sessions WHERE host = ? AND ${column} = ? AND ${OPEN} LIMIT 1`, reader.host, value);
}

/** Up to two, open ones first: enough to tell a unique label from an ambiguous one. */
export function sessionsByLabel(reader: Reader, label: string): Promise<Session[]> {
  return reader.all("SELECT * FROM sessions WHERE label = ? ORDER BY state = 'closed' LIMIT 2", label);
}

/** This host's open sessions, oldest first. */
export function openSessions(reader: Reader): Promise<Session[]> {
  return reader.all(`SELECT * FROM sessions WHERE host = ? AND ${OPEN} ORDER BY created_at, session_id`, reader.host);
}

/** Open sessions first, then ended ones; oldest first within each. */
export async function pageOfSessions(reader: Reader, history: boolean, page: Page): Promise<Paged<Session>> {
  const source = history ? "sessions" : `sessions WHERE ${OPEN}`;
  const found = await readPage<Session>(
    reader,
    { columns: "*", source, order: "state = 'closed', created_at, session_id", values: [] },
    page,
  );
  return { ...found, rows: found.rows.map((session) => placed(reader, session)) };
}

/** The sessions recorded under some other path of the repository. */
export function sessionsRecordedElsewhere(reader: Reader, commonDir: string): Promise<Session[]> {
  return reader.all("SELECT * FROM sessions WHERE host = ? AND common_dir <> ?", reader.host, commonDir);
}

export async function openBranches(reader: Reader): Promise<string[]> {
  return (await reader.all<{ branch: string }>(`SELECT branch FROM sessions WHERE ${OPEN}`)).map(
    ({ branch }) => branch,
  );
}

/** What this host's filesystem folds, as some open session found it. */
export async function anyFolding(reader: Reader): Promise<Session["folding"]> {
  const row = await reader.get<Pick<Session, "folding">>(
    `SELECT folding FROM sessions WHERE host = ? AND ${OPEN} LIMIT 1`,
    reader.host,
  );
  return row?.folding ?? "none";
}
