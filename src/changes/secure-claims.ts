import { acquirePaths, authorizePaths } from "../claims/authorize.ts";
import type { Claim } from "../claims/claim.ts";
import type { Claimant } from "../claims/claimant.ts";
import { requireLease } from "../claims/fence.ts";
import { LIMITS } from "../contract/limits.ts";
import { asRefusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession } from "../ownership/select.ts";
import type { Transaction } from "../store/store.ts";

/** Sees to it that the session holds the paths of a commit or push exclusively. Returns the claims that this took. */
export async function secureClaims(
  repo: Repo,
  tx: Transaction,
  session: Claimant,
  paths: readonly string[],
  { mustBeHeld, isPush }: { mustBeHeld: boolean; isPush?: boolean },
): Promise<Claim[]> {
  const current = await reloadSession(tx, session);
  await requireLease(tx, current, paths, { isPush });
  if (mustBeHeld) return authorizePaths(tx, current, paths, "exclusive-write").then(() => []);
  const { added, changed } = await acquirePaths(repo, tx, current, paths, "exclusive-write");
  return [...added, ...changed];
}

/** The claims stay when the work fails, since the changes that they protect do. The refusal has to say so. */
export function reportingClaims<T>(taken: readonly Claim[], work: Promise<T>): Promise<T> {
  return work.catch((error) => {
    throw asRefusal(error).with({ claims_taken: taken.slice(0, LIMITS.listed_details) });
  });
}
