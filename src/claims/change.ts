import { Refusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession, requireActive } from "../ownership/select.ts";
import type { Transaction } from "../store/store.ts";
import type { Claimant } from "./claimant.ts";
import { applyPlan, type ClaimSetChange, describeChange } from "./edit.ts";
import type { EditPlan } from "./edit-plan.ts";
import { listClaimsAction } from "./named.ts";
import { serveWaiters } from "./wait-queue.ts";

export type Decide = (tx: Transaction, session: Claimant) => Promise<EditPlan>;

/** One atomic change to an active session's claims. With `ifGeneration`, only to the set that the caller last saw. */
export function changeClaims(
  repo: Repo,
  claimant: Claimant,
  ifGeneration: number | undefined,
  decide: Decide,
): Promise<ClaimSetChange> {
  return repo.store.write(async (tx) => {
    const session = requireActive(await reloadSession(tx, claimant));
    const generation = session.claim_set_generation;
    if (ifGeneration !== undefined && ifGeneration !== generation) {
      throw new Refusal(
        "STALE_CLAIM_SET",
        `The claims of ${session.branch} are at generation ${generation}, not ${ifGeneration}`,
        {
          details: { expected_generation: ifGeneration, claim_set_generation: generation },
          next: [listClaimsAction(session)],
        },
      );
    }
    const applied = await applyPlan(repo, tx, session, await decide(tx, session));
    const hasFreed = applied.released.length + applied.changed.length > 0;
    const [change] = await Promise.all([describeChange(tx, session, applied), hasFreed && serveWaiters(repo, tx)]);
    return change;
  });
}
