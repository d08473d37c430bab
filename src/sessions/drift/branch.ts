import { HEADS, resolveCommit, updateRefs } from "../../git/refs.ts";
import { gitLines } from "../../git/run.ts";
import { branchOfGitDir, loggedHeads } from "../../git/worktrees.ts";
import { inRepository, type Repo } from "../../ownership/repo.ts";
import type { Session } from "../../ownership/session.ts";
import { openSessionBy, updateSession } from "../../ownership/session-table.ts";
import { logEvent } from "../../store/events.ts";
import type { Drift } from "./drift.ts";

/** A renamed branch is followed, and a deleted one comes back at the last commit that its worktree saw on it. */
export async function missingBranch(repo: Repo, session: Session, adminDir: string): Promise<Drift> {
  const { session_id, branch } = session;
  const drift = { kind: "branch-missing", session_id, message: `The branch ${branch} was deleted or renamed` };
  const current = await branchOfGitDir(repo, adminDir);
  if (current !== undefined && (await wasRenamedTo(repo, session, current))) {
    const follow = (): Promise<void> =>
      repo.store.write(async (tx) => {
        await updateSession(tx, session, { branch: current });
        await logEvent(tx, session_id, "session.renamed", { from: branch, to: current });
      });
    return { ...drift, fix: follow };
  }
  const last = loggedHeads(adminDir).findLast(
    ({ leftFor }) => current === branch || leftFor.startsWith(`checkout: moving from ${branch} to `),
  );
  const to = (last && (await resolveCommit(inRepository(repo), last.sha))) ?? session.base_revision;
  return {
    ...drift,
    fix: () => updateRefs(inRepository(repo), "hedgerow: repair", [{ name: HEADS + branch, from: null, to }]),
  };
}

/** A branch that the worktree was only switched to is not the session's, and a close must never delete it. */
async function wasRenamedTo(repo: Repo, { branch, target }: Session, current: string): Promise<boolean> {
  if (current === branch || current === target || (await openSessionBy(repo.store, "branch", current))) return false;
  const args = ["log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%gs", HEADS + current];
  const moves = await gitLines(inRepository(repo), [...args, "--"]);
  return moves.some((move) => move.startsWith(`Branch: renamed ${HEADS}${branch} to `));
}
