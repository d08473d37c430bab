import { readStatus } from "../../git/status.ts";
import { sha256Of } from "../../host/sha256.ts";
import { inWorktree, type Repo } from "../../ownership/repo.ts";
import { signChanges } from "../audit/main-checkout.ts";

/** What a successor is to reach, and the checkout that it must find. */
export interface Goal {
  handover_id: string;
  task: string | null;
  predecessor: string;
  title: string;
  outcomes: string[];
  /** Null for the coordinator of a bare repository. */
  checkout: { branch: string | null; head: string | null; changes_sha256: string } | null;
}

export async function observeCheckout(repo: Repo, worktree: string): Promise<NonNullable<Goal["checkout"]>> {
  const { head = null, branch = null, changes } = await readStatus(inWorktree(repo, worktree), { lenient: true });
  return { branch, head, changes_sha256: sha256Of([...signChanges(worktree, changes)]) };
}
