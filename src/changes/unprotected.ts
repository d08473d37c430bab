import { standingOf } from "../claims/authorize.ts";
import type { Claim } from "../claims/claim.ts";
import { covers, fold } from "../claims/pattern.ts";
import { pathsOfCommits } from "../git/history.ts";
import { sortedPaths } from "../git/records.ts";
import { HEADS } from "../git/refs.ts";
import { readStatus } from "../git/status.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { unlandedCommits } from "./unlanded.ts";

/** The session's unlanded paths that the `released` claims covered and that it may no longer write. */
export async function unprotectedPaths(repo: Repo, session: Session, released: readonly Claim[]): Promise<string[]> {
  const lenient = true;
  const scope = inRepository(repo);
  const present = observePresence(repo.here.commonDir, session).state === "healthy";
  const [status, committed] = await Promise.all([
    present ? readStatus(inWorktree(repo, session.worktree), { lenient }) : undefined,
    unlandedCommits(scope, session, HEADS + session.branch, [session.base_revision], { lenient }).then((commits) =>
      pathsOfCommits(scope, commits),
    ),
  ]);
  const files = new Set(released.map(({ resource }) => fold(resource, session.folding)));
  const wider = released.filter(({ kind }) => kind !== "file");
  const touched = sortedPaths([...committed, ...(status?.changes.map(({ path }) => path) ?? [])]);
  const exposed = touched.filter(
    (path) => files.has(fold(path, session.folding)) || wider.some((claim) => covers(claim, path, session.folding)),
  );
  const standings = await repo.store.read((reader) => standingOf(reader, session, exposed, "write"));
  return standings.filter(({ granting }) => granting.length === 0).map(({ path }) => path);
}
