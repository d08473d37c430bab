import { isCovered, standingOf } from "../claims/authorize.ts";
import type { Claim } from "../claims/claim.ts";
import type { Claimant } from "../claims/claimant.ts";
import { coveredByAny } from "../claims/pattern.ts";
import { pathsOfCommits } from "../git/history.ts";
import { sortedPaths } from "../git/records.ts";
import { HEADS } from "../git/refs.ts";
import { readStatus } from "../git/status.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { unlandedCommits } from "./unlanded.ts";

/** The session's unlanded paths that the `released` claims covered and that it may no longer write. */
export async function unprotectedPaths(repo: Repo, session: Claimant, released: readonly Claim[]): Promise<string[]> {
  const lenient = true;
  const scope = inRepository(repo);
  const present = observePresence(repo.here.commonDir, session).state === "healthy";
  const [status, committed] = await Promise.all([
    present ? readStatus(inWorktree(repo, session.worktree), { lenient }) : undefined,
    unlandedCommits(scope, session, HEADS + session.branch, [session.base_revision], { lenient }).then((commits) =>
      pathsOfCommits(scope, commits),
    ),
  ]);
  const touched = sortedPaths([...committed, ...(status?.changes.map(({ path }) => path) ?? [])]);
  const exposed = touched.filter(coveredByAny(released, session.folding));
  const standings = await repo.store.read((reader) => standingOf(reader, session, exposed, "write"));
  return standings.filter((standing) => !isCovered(standing)).map(({ path }) => path);
}
