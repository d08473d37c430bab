import * as v from "valibot";
import { uninterruptible } from "../contract/context.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { PATIENT_LOCKS } from "../git/refs.ts";
import { readRemoteBranch } from "../git/remote.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { quiesce } from "../ownership/intent.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import type { Intent } from "../store/intents.ts";
import { withUserHooks } from "./confined-hooks.ts";
import { type Destination, pushUrls, Relation } from "./push-plan.ts";

export const PushFacts = v.object({
  session_id: v.string(),
  source_sha: v.string(),
  remote: v.string(),
  branch: v.string(),
  target_ref: v.string(),
  observed_remote_sha: v.nullable(v.string()),
  relation: Relation,
});
export type PushFacts = v.InferOutput<typeof PushFacts>;

/** Pushes under a lease. Returns true when Git reported a failure and the remote has the commit all the same. */
export async function transmit(
  repo: Repo,
  session: Session,
  intent: Intent,
  destination: Destination,
  facts: PushFacts,
  retry: NextAction,
): Promise<boolean> {
  const { remote, source_sha, target_ref, observed_remote_sha } = facts;
  repo.progress(`Pushing to ${remote}`);
  const lease = `--force-with-lease=${target_ref}:${observed_remote_sha ?? ""}`;
  const args = ["push", "--quiet", "--no-follow-tags", lease, "--", remote, `${source_sha}:${target_ref}`];
  const result = await withUserHooks(repo, (hooks) =>
    git(repo, args, { userCode: true, expect: "any", config: { ...PATIENT_LOCKS, ...hooks } }),
  );
  if (result.status === 0) return false;

  await quiesce(uninterruptible(repo), session, intent);
  const now = await readAgain(repo, destination).catch(() => undefined);
  if (now?.every((sha) => sha === source_sha)) return true;
  const absent = now?.every((sha) => sha === observed_remote_sha) ?? false;
  const standing = absent
    ? "The remote branch is unchanged"
    : now
      ? "The remote branch is neither as it was nor as it was sent"
      : "Whether it arrived could not be read";
  throw new Refusal(result.stopped ? "CANCELLED" : "PUSH_FAILED", `git push ${describeEnd(result)}. ${standing}`, {
    details: {
      ...facts,
      ...outputDetails(result),
      reconciliation: { outcome: absent ? "proven-absent" : "unresolved", retry_safe: absent },
    },
    next: [
      absent
        ? retry
        : { id: "read-log", why: "See what was last pushed", argv: ["log", "--session", session.session_id] },
    ],
  });
}

/** A remote may have several URLs, and Git pushes to each. */
async function readAgain(repo: Repo, { remote, branch, address }: Destination): Promise<(string | null)[]> {
  const [, ...others] = await pushUrls(repo, remote);
  return Promise.all([address, ...others].map((url) => readRemoteBranch(repo, url, branch)));
}
