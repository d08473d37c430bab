import { literal } from "../claims/claim.ts";
import { excerpt } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { operationInProgress } from "../git/operation.ts";
import { stalePaths } from "../landing/stale.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";

/** The paths that should not be edited before a sync. */
export async function staleAmong(scope: Repo, session: Session, names: readonly string[]): Promise<string[]> {
  const stale = await stalePaths(
    scope,
    session,
    names.map((name) => ({ ...literal(name), mode: "write" })),
  );
  // During a merge or rebase, editing those very files is how the target gets taken in.
  return stale.length === 0 || scope.sandboxIsMidOperation || (await operationInProgress(scope, scope.here.gitDir))
    ? []
    : stale;
}

export async function requireFresh(scope: Repo, session: Session, names: readonly string[]): Promise<void> {
  const stale = await staleAmong(scope, session, names);
  if (stale.length === 0) return;
  const { branch, target } = session;
  throw new Refusal(
    "STALE_PATH",
    `${target} has changed ${some(stale)} since ${branch} last took it in. Sync, read the file again, then edit`,
    {
      details: excerpt("paths", stale),
      next: [
        { id: "sync", why: "Bring the target in, keeping your uncommitted work", argv: ["session", "sync", branch] },
      ],
    },
  );
}
