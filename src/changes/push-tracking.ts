import { asRefusal } from "../contract/refusal.ts";
import { HEADS, updateRefs } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { withSharedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import type { Destination } from "./push-plan.ts";

/**
 * Notes here what the remote now has. `unrecorded` is its commit when Git's own push did not note it.
 * The push is a fact by now, so a failure is returned as a warning.
 */
export async function recordPush(
  repo: Repo,
  session: Session,
  { remote, branch, becomesUpstream, trackingRef }: Destination,
  unrecorded: string | undefined,
): Promise<string[]> {
  try {
    if (unrecorded && trackingRef) await updateRefs(repo, "update by push", [{ name: trackingRef, to: unrecorded }]);
    // Git gives up at once when another process is writing its configuration.
    if (becomesUpstream)
      await withSharedLock(repo, "git-config", async () => {
        for (const [key, value] of Object.entries({ remote, merge: HEADS + branch }))
          await git(repo, ["config", "--local", "--replace-all", `branch.${session.branch}.${key}`, value]);
      });
    return [];
  } catch (error) {
    return [`The remote has the commit, but tracking it failed. Push again to finish: ${asRefusal(error).message}`];
  }
}
