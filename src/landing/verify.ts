import type { Layout } from "../ownership/layout.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { slugOf } from "../sessions/placement.ts";
import { checkOutClean } from "../workspace/clean-checkout.ts";
import { type Failed, runUserCommand } from "../workspace/user-command.ts";

/** Runs `setup` and `verify` on exactly one commit, in the queue's own worktree. The caller leads that queue. */
export async function verifyCommit(
  repo: Repo,
  layout: Layout,
  session: Session,
  commit: string,
): Promise<Failed | undefined> {
  const checkout = { name: verifyName(session.target), commit, session, logName: `land-${commit.slice(0, 12)}` };
  const { place, failed } = await checkOutClean(repo, layout, checkout);
  return failed ?? runUserCommand(repo, place, "verify", layout.config.verify);
}

/** Two targets with one slug must not share a worktree, since their queues run at once. */
function verifyName(target: string): string {
  const slug = slugOf(target);
  return slug === target
    ? `verify-${slug}`
    : `verify-${slug.slice(0, 24)}-${Buffer.from(target).toString("hex").slice(-96)}`;
}
