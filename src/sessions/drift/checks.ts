import type { Layout } from "../../ownership/layout.ts";
import type { Repo } from "../../ownership/repo.ts";
import type { Drift } from "./drift.ts";
import { abandonedLocks, interruptedOperations, tornAdminFolders } from "./leftovers.ts";
import { movedRepository } from "./location.ts";
import { strayedWorktrees } from "./worktrees.ts";

/** In the order in which they have to be repaired: each check assumes that the earlier ones pass. */
export const DRIFT_CHECKS: Record<string, (repo: Repo, layout: Layout) => AsyncGenerator<Drift>> = {
  location: movedRepository,
  operations: interruptedOperations,
  locks: abandonedLocks,
  registrations: tornAdminFolders,
  worktrees: strayedWorktrees,
};
