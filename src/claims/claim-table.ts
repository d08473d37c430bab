import { insert, type Page, type Paged, type Reader, readPage, type Transaction } from "../store/store.ts";
import type { Claim, Resource } from "./claim.ts";
import { anchorOf, clueOf } from "./pattern.ts";

const COLUMNS = "claim_id, session_id, resource, kind, mode, created_at, updated_at";

export function insertClaim(tx: Transaction, claim: Claim): Promise<void> {
  return insert(tx, "claims", { ...claim, anchor: anchorOf(claim) });
}

export function updateClaim(tx: Transaction, claim: Claim): Promise<void> {
  return tx.run(
    "UPDATE claims SET mode = ?, updated_at = ? WHERE claim_id = ?",
    claim.mode,
    claim.updated_at,
    claim.claim_id,
  );
}

export function deleteClaim(tx: Transaction, claim: Claim): Promise<void> {
  return tx.run("DELETE FROM claims WHERE claim_id = ?", claim.claim_id);
}

export function deleteClaimsOf(tx: Transaction, sessionId: string): Promise<void> {
  return tx.run("DELETE FROM claims WHERE session_id = ?", sessionId);
}

export function claimById(reader: Reader, claimId: string): Promise<Claim | undefined> {
  return reader.get(`SELECT ${COLUMNS} FROM claims WHERE claim_id = ?`, claimId);
}

/** A session's claims in path order: all of them, or the first few. */
export function claimsOf(reader: Reader, sessionId: string, limit = Number.MAX_SAFE_INTEGER): Promise<Claim[]> {
  return reader.all(
    `SELECT ${COLUMNS} FROM claims WHERE session_id = ? ORDER BY resource, kind LIMIT ?`,
    sessionId,
    limit,
  );
}

export function pageOfClaims(reader: Reader, sessionId: string | undefined, page: Page): Promise<Paged<Claim>> {
  const source = sessionId ? "claims WHERE session_id = ?" : "claims";
  return readPage(
    reader,
    { columns: COLUMNS, source, order: "session_id, resource, kind", values: sessionId ? [sessionId] : [] },
    page,
  );
}

/** The claims of any session that might have this very name. A name with a `*` in it may be held as a pattern or as a file. */
export function claimsAt(reader: Reader, { resource, kind }: Resource): Promise<Claim[]> {
  return reader.all(
    `SELECT ${COLUMNS} FROM claims WHERE anchor IN (?, ?)`,
    anchorOf({ resource, kind }),
    anchorOf({ resource, kind: "file" }),
  );
}

/** Gives the claims of any session that might overlap a resource. */
export type NearbyClaims = (resource: Resource) => Promise<Claim[]>;

/** Each look-up costs one index range, and each folder above it is read once. Do not keep it across a write. */
export function nearbyClaims(reader: Reader): NearbyClaims {
  const exact = new Map<string, Promise<Claim[]>>();
  const at = (anchor: string): Promise<Claim[]> => {
    const claims = exact.get(anchor) ?? reader.all<Claim>(`SELECT ${COLUMNS} FROM claims WHERE anchor = ?`, anchor);
    exact.set(anchor, claims);
    return claims;
  };
  // A pattern such as `**/*.md` spans every claim, so the store sifts the files, once for each clue.
  const sifted = new Map<string, Promise<Claim[]>>();
  const matchable = (anchor: string, clue: string): Promise<Claim[]> => {
    const claims = sifted.get(anchor + clue) ?? atOrBelow(reader, anchor, clue);
    sifted.set(anchor + clue, claims);
    return claims;
  };
  return async (resource) => {
    const anchor = anchorOf(resource);
    const below = resource.kind === "pattern" ? matchable(anchor, clueOf(resource)) : atOrBelow(reader, anchor, "");
    // Asked together, since each answer of a database is a round trip.
    return (await Promise.all([...anchorsAbove(anchor).map(at), below])).flat();
  };
}

function atOrBelow(reader: Reader, anchor: string, clue: string): Promise<Claim[]> {
  const query = `SELECT ${COLUMNS} FROM claims WHERE (kind <> 'file' OR anchor LIKE ?)`;
  if (anchor === "") return reader.all(query, `%${clue}%`);
  // "0" is the character after "/".
  return reader.all(`${query} AND anchor >= ? AND anchor < ?`, `%${clue}%`, anchor, `${anchor.slice(0, -1)}0`);
}

/** "", "a/" and "a/b/" for "a/b/c/". */
function anchorsAbove(anchor: string): string[] {
  return [...anchor.matchAll(/[^/]+\//g)].map(({ index }) => anchor.slice(0, index));
}
