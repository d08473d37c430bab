import type { WantedClaim } from "../claims/claim.ts";
import { coveredByAny } from "../claims/pattern.ts";
import { EVERY_PATH } from "../git/history.ts";
import { lossyRecords } from "../git/records.ts";
import { HEADS, listBranchCopies, preferredCopy } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";

/** The paths under write claims that the target has changed since the branch last took it in. */
export async function stalePaths(repo: Repo, session: Session, claims: readonly WantedClaim[]): Promise<string[]> {
  const writable = claims.filter(({ mode }) => mode !== "read");
  if (writable.length === 0) return [];
  const scope = inRepository(repo);
  const changedOn = async (target: string | undefined): Promise<string[] | undefined> => {
    const result = target
      ? await git(scope, ["diff", "--name-only", ...EVERY_PATH, `${HEADS}${session.branch}...${target}`, "--"], {
          expect: [0, 128],
        })
      : undefined;
    return result?.status === 0 ? lossyRecords(result.stdout) : undefined;
  };
  // Asking for the local branch outright saves the usual claim a call.
  const changed =
    (await changedOn(HEADS + session.target)) ??
    (await changedOn(preferredCopy(await listBranchCopies(scope, session.target), session.target)?.sha));
  return changed?.filter(coveredByAny(writable, session.folding)) ?? [];
}
