import { excerpt } from "../contract/limits.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession, requireActive } from "../ownership/select.ts";
import { logEvent } from "../store/events.ts";
import type { Resource } from "./claim.ts";
import type { Claimant } from "./claimant.ts";
import { applyPlan, type ClaimSetChange, decideEdit, describeChange } from "./edit.ts";
import { grants } from "./modes.ts";
import { claimsNamed, notHeld } from "./named.ts";
import { serveWaiters } from "./wait-queue.ts";

export interface Handoff {
  /** Each resource by the names that its claim may have. */
  resources: readonly (readonly Resource[])[];
  note: string | undefined;
}

/** Moves claims in one transaction, so that they are never free in between, not even for a waiter. */
export function handOff(
  repo: Repo,
  from: Claimant,
  to: Claimant,
  { resources, note }: Handoff,
): Promise<{ given: ClaimSetChange; taken: ClaimSetChange }> {
  return repo.store.write(async (tx) => {
    const [giver, taker] = [requireActive(await reloadSession(tx, from)), requireActive(await reloadSession(tx, to))];
    for (const names of resources) {
      const heldByEither = [...(await claimsNamed(tx, giver, names)), ...(await claimsNamed(tx, taker, names))];
      if (heldByEither.length === 0) throw notHeld(giver, names[0]?.resource ?? "");
    }
    const release = await claimsNamed(tx, giver, resources.flat());
    const given = await applyPlan(repo, tx, giver, { add: [], change: [], release });
    const plan = await decideEdit(tx, taker, { want: release });
    const taken = await applyPlan(repo, tx, taker, {
      ...plan,
      change: plan.change.filter(({ claim, mode }) => !grants(claim.mode, mode)),
    });

    const data = {
      from: giver.branch,
      to: taker.branch,
      note,
      ...excerpt(
        "claims",
        release.map(({ resource, mode }) => ({ resource, mode })),
      ),
    };
    for (const { session_id } of release.length > 0 ? [giver, taker] : [])
      await logEvent(tx, session_id, "claims.handed_off", data);
    const result = { given: await describeChange(tx, giver, given), taken: await describeChange(tx, taker, taken) };
    await serveWaiters(repo, tx);
    return result;
  });
}
