import { type NextAction, Refusal } from "../contract/refusal.ts";
import type { Session } from "../ownership/session.ts";
import { askAhead } from "../store/ask-ahead.ts";
import type { Reader } from "../store/store.ts";
import type { Claim, Resource } from "./claim.ts";
import { claimById, claimsAt } from "./claim-table.ts";
import { fold } from "./pattern.ts";

/** The session's claims on exactly these names, of whatever kind. The cost does not grow with its other claims. */
export async function claimsNamed(reader: Reader, session: Session, resources: readonly Resource[]): Promise<Claim[]> {
  const found = new Map<string, Claim>();
  for await (const [resource, claims] of askAhead(resources, (one) => claimsAt(reader, one))) {
    const name = fold(resource.resource, session.folding);
    for (const claim of claims) {
      if (claim.session_id === session.session_id && fold(claim.resource, session.folding) === name)
        found.set(claim.claim_id, claim);
    }
  }
  return [...found.values()];
}

/** An id that no claim has any more is passed over, so that a release can be repeated. */
export async function claimsWithIds(reader: Reader, session: Session, ids: readonly string[]): Promise<Claim[]> {
  const claims: Claim[] = [];
  for (const id of new Set(ids)) {
    const claim = await claimById(reader, id.toLowerCase());
    if (claim && claim.session_id !== session.session_id) throw notHeld(session, id);
    if (claim) claims.push(claim);
  }
  return claims;
}

export function notHeld(session: Session, name: string): Refusal {
  return new Refusal("CLAIM_NOT_FOUND", `${session.branch} holds no claim ${name}`, {
    details: { claim: name },
    next: [listClaimsAction(session)],
  });
}

export function listClaimsAction({ session_id }: Session): NextAction {
  return {
    id: "list-claims",
    why: "See the session's claims and their generation",
    argv: ["session", "claims", session_id],
  };
}
