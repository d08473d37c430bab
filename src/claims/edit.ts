import * as v from "valibot";
import { paged } from "../contract/fields.ts";
import { newId } from "../contract/ids.ts";
import { enforceLimit, excerpt, LIMITS } from "../contract/limits.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import { logEvent } from "../store/events.ts";
import type { Transaction } from "../store/store.ts";
import { Claim } from "./claim.ts";
import { claimsOf, deleteClaim, insertClaim, nearbyClaims, updateClaim } from "./claim-table.ts";
import type { Claimant } from "./claimant.ts";
import { conflictRefusal, findConflict } from "./conflict.ts";
import { type ClaimEdit, type Contradiction, type EditPlan, planEdit } from "./edit-plan.ts";
import { claimsNamed, listClaimsAction } from "./named.ts";

export const ClaimSetChange = v.object({
  session_id: v.string(),
  claims: v.array(Claim),
  ...paged,
  added: v.array(Claim),
  changed: v.array(Claim),
  released: v.array(Claim),
  idempotent: v.boolean(),
  claim_set_generation: v.number(),
  previous_claim_set_generation: v.number(),
});
export type ClaimSetChange = v.InferOutput<typeof ClaimSetChange>;

export async function describeChange(
  tx: Transaction,
  before: Session,
  { session, ...effect }: Applied,
): Promise<ClaimSetChange> {
  const claims = await claimsOf(tx, session.session_id, LIMITS.listed_claims);
  return {
    session_id: session.session_id,
    claims,
    total: session.claim_count,
    truncated: claims.length < session.claim_count,
    ...effect,
    idempotent: session.claim_set_generation === before.claim_set_generation,
    claim_set_generation: session.claim_set_generation,
    previous_claim_set_generation: before.claim_set_generation,
  };
}

export async function decideEdit(tx: Transaction, session: Claimant, edit: ClaimEdit): Promise<EditPlan> {
  const { want = [], release = [] } = edit;
  const held =
    release === "the-rest"
      ? await claimsOf(tx, session.session_id)
      : await claimsNamed(tx, session, [...want, ...release]);
  const plan = planEdit(held, edit, session.folding);
  if ("against" in plan) throw contradictionRefusal(session, plan);
  return plan;
}

function contradictionRefusal(session: Claimant, { wanted, against }: Contradiction): Refusal {
  const details = { resource: wanted.resource, mode: wanted.mode };
  if (against === "release")
    return new Refusal("CONTRADICTORY_CLAIM", `${wanted.resource} is both claimed and released`, {
      details,
      next: [listClaimsAction(session)],
    });
  if (!("claim_id" in against)) {
    return new Refusal(
      "CONTRADICTORY_CLAIM",
      `${wanted.resource} is asked for in both ${wanted.mode} and ${against.mode} mode`,
      { details, next: [listClaimsAction(session)] },
    );
  }
  return new Refusal(
    "CONTRADICTORY_CLAIM",
    `${session.branch} already holds ${against.resource} in ${against.mode} mode`,
    {
      details: { ...details, claim_id: against.claim_id, held_mode: against.mode },
      next: [transitionAction(session, against, wanted.mode)],
    },
  );
}

export function transitionAction(session: Claimant, claim: Claim, mode: Claim["mode"]): NextAction {
  const argv = [
    "session",
    "transition",
    "--session",
    session.session_id,
    "--claim-id",
    claim.claim_id,
    "--mode",
    mode,
    "--if-generation",
    String(session.claim_set_generation),
  ];
  return { id: "transition-exact-resource", why: `Change the claim on ${claim.resource} to ${mode}`, argv };
}

export type Applied = Pick<ClaimSetChange, "added" | "changed" | "released"> & { session: Session };

/** Carries out a plan unless another session's claim is in its way. `session` must have been read in this transaction. */
export async function applyPlan(repo: Repo, tx: Transaction, session: Claimant, plan: EditPlan): Promise<Applied> {
  const { session_id } = session;
  const changed = plan.change.map(({ claim, mode }) => ({ ...claim, mode, updated_at: tx.now }));
  const released = plan.release;
  const claim_count = session.claim_count + plan.add.length - released.length;
  if (plan.add.length > 0) enforceLimit("claims_per_session", claim_count);
  const conflict = await findConflict(nearbyClaims(tx), session, [...plan.add, ...changed]);
  if (conflict) throw await conflictRefusal(tx, session, conflict);

  const added = plan.add.map(({ resource, kind, mode }) => ({
    claim_id: newId(repo),
    session_id,
    resource,
    kind,
    mode,
    created_at: tx.now,
    updated_at: tx.now,
  }));
  if (added.length + changed.length + released.length === 0) return { session, added, changed, released };
  for (const claim of released) await deleteClaim(tx, claim);
  for (const claim of changed) await updateClaim(tx, claim);
  for (const claim of added) await insertClaim(tx, claim);
  for (const [what, claims] of Object.entries({ released, changed, added })) {
    if (claims.length > 0)
      await logEvent(
        tx,
        session_id,
        `claims.${what}`,
        excerpt(
          "claims",
          claims.map(({ resource, mode }) => ({ resource, mode })),
        ),
      );
  }
  return {
    session: await updateSession(tx, session, { claim_count, claim_set_generation: session.claim_set_generation + 1 }),
    added,
    changed,
    released,
  };
}
