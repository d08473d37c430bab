import * as v from "valibot";
import { acquirePaths, authorizePaths } from "../claims/authorize.ts";
import { Claim } from "../claims/claim.ts";
import { placeIn, readPath } from "../claims/resource.ts";
import { uninterruptible } from "../contract/context.ts";
import { Strings } from "../contract/fields.ts";
import { enforceLimit } from "../contract/limits.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { pathsOfCommits } from "../git/history.ts";
import { deleteRefsUnder, HEADS, PATIENT_LOCKS, requireCommit } from "../git/refs.ts";
import { readRemoteBranch } from "../git/remote.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { newIntent, quiesce, underIntent } from "../ownership/intent.ts";
import { withSessionLock, withSharedLock } from "../ownership/locks.ts";
import { enterWorktree } from "../ownership/presence.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { reloadSession } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import {
  chooseDestination,
  type Destination,
  fetchRefOf,
  observeRemote,
  type PushInput,
  Relation,
} from "./push-plan.ts";
import { unlandedCommits } from "./unlanded.ts";

export const Pushed = v.object({
  session_id: v.string(),
  source_sha: v.string(),
  remote: v.string(),
  branch: v.string(),
  target_ref: v.string(),
  observed_remote_sha: v.nullable(v.string()),
  relation: Relation,
  resources: Strings,
  claims_taken: v.array(Claim),
  reconciliation: v.optional(v.object({ outcome: v.literal("proven-pushed"), retry_safe: v.literal(false) })),
});
export type Pushed = v.InferOutput<typeof Pushed>;

type PushFacts = Omit<Pushed, "resources" | "claims_taken" | "reconciliation">;

export function pushBranch(caller: Repo, guarded: Session, input: PushInput): Promise<Pushed> {
  return withSessionLock(caller, guarded, async (locked, session) => {
    const worktree = enterWorktree(locked, session);
    for (const typed of input.resources ?? []) readPath(placeIn(session.worktree, locked.here), typed);
    const destination = await chooseDestination(worktree, session, input);
    const intent = newIntent(locked, session, "push", {}, [
      fetchRefOf(session),
      `refs/remotes/${destination.remote}/${destination.branch}`,
    ]);
    await locked.store.write((tx) => beginIntent(tx, intent));

    const repo = underIntent(worktree, intent);
    const result = await send(repo, session, intent, destination, input).catch(asRefusal);
    await deleteRefsUnder(uninterruptible(repo), fetchRefOf(session));
    await repo.store.write(async (tx) => {
      if (result instanceof Refusal) return endIntent(tx, intent, "push.failed", { code: result.code });
      const { remote, branch, source_sha, observed_remote_sha, relation } = result;
      await updateSession(tx, session, {});
      return endIntent(tx, intent, "push.made", { remote, branch, source_sha, observed_remote_sha, relation });
    });
    if (result instanceof Refusal) throw result;
    return result;
  });
}

async function send(
  repo: Repo,
  session: Session,
  intent: Intent,
  destination: Destination,
  input: PushInput,
): Promise<Pushed> {
  const { remote, branch } = destination;
  const source = await requireCommit(repo, HEADS + session.branch, "The branch");
  repo.progress(`Reading ${branch} on ${remote}`);
  const { observed, relation } = await observeRemote(repo, session, destination, source).catch(beforeSending);
  const facts = {
    session_id: session.session_id,
    source_sha: source,
    remote,
    branch,
    target_ref: HEADS + branch,
    observed_remote_sha: observed,
    relation,
  };
  if ((relation === "behind" || relation === "diverged") && !input.force) throw needsForce(facts);

  const resources = await pathsOfCommits(
    repo,
    await unlandedCommits(repo, session, source, observed ? [observed] : []),
  );
  enforceLimit("changed_paths", resources.length);
  const claims_taken = await repo.store.write(async (tx) => {
    const current = await reloadSession(tx, session);
    if (input.resources || input.all_claimed)
      return authorizePaths(repo, tx, current, resources, "exclusive-write").then(() => []);
    const { added, changed } = await acquirePaths(repo, tx, current, resources, "exclusive-write");
    return [...added, ...changed];
  });

  const reconciled = relation !== "up-to-date" && (await transmit(repo, session, intent, destination, facts));
  if (input.create_upstream && !destination.isUpstream) await setUpstream(uninterruptible(repo), session, destination);
  return {
    ...facts,
    resources,
    claims_taken,
    ...(reconciled && { reconciliation: { outcome: "proven-pushed" as const, retry_safe: false as const } }),
  };
}

/** A remote that cannot be read has certainly not been pushed to. */
function beforeSending(error: unknown): never {
  if (!(error instanceof Refusal) || error.code !== "FETCH_FAILED") throw error;
  throw new Refusal("PUSH_FAILED", `${error.message}. Nothing was sent`, {
    details: { ...error.details, reconciliation: { outcome: "proven-absent", retry_safe: true } },
  });
}

function needsForce(facts: PushFacts): Refusal {
  const { remote, branch, relation } = facts;
  const state =
    relation === "behind"
      ? "has commits that this branch lacks"
      : "and this branch each have commits that the other lacks";
  return new Refusal(
    relation === "behind" ? "PUSH_BEHIND" : "PUSH_DIVERGED",
    `${remote}/${branch} ${state}. Take them in with \`git pull ${remote} ${branch}\`, or overwrite them`,
    {
      details: facts,
      next: [
        {
          id: "force-push",
          why: "Overwrite the remote's commits",
          argv: ["push", "--remote", remote, "--branch", branch, "--create-upstream", "--force"],
          destructive: true,
        },
      ],
    },
  );
}

/** Returns true when Git reported a failure and the remote has the commit all the same. */
async function transmit(
  repo: Repo,
  session: Session,
  intent: Intent,
  destination: Destination,
  facts: PushFacts,
): Promise<boolean> {
  const { remote, branch, source_sha, target_ref, observed_remote_sha } = facts;
  repo.progress(`Pushing to ${remote}`);
  const lease = `--force-with-lease=${target_ref}:${observed_remote_sha ?? ""}`;
  const args = ["push", "--quiet", "--no-follow-tags", lease, "--", remote, `${source_sha}:${target_ref}`];
  const result = await git(repo, args, { userCode: true, expect: "any", config: PATIENT_LOCKS });
  if (result.status === 0) return false;

  await quiesce(uninterruptible(repo), session, intent);
  const now = await readRemoteBranch(repo, destination.address, branch).catch(() => undefined);
  if (now === source_sha) return true;
  const absent = now === observed_remote_sha;
  const standing = absent
    ? "The remote branch is unchanged"
    : "The remote branch could not be read, or someone else moved it";
  throw new Refusal(result.stopped ? "CANCELLED" : "PUSH_FAILED", `git push ${describeEnd(result)}. ${standing}`, {
    details: {
      ...facts,
      ...outputDetails(result),
      reconciliation: { outcome: absent ? "proven-absent" : "unresolved", retry_safe: absent },
    },
    next: [
      absent
        ? {
            id: "retry-push",
            why: "Try again",
            argv: ["push", "--remote", remote, "--branch", branch, "--create-upstream"],
          }
        : { id: "read-log", why: "See what was last pushed", argv: ["log", "--session", session.session_id] },
    ],
  });
}

/** Git gives up at once when another process is writing its configuration. */
function setUpstream(repo: Repo, session: Session, { remote, branch }: Destination): Promise<void> {
  return withSharedLock(repo, "git-config", async () => {
    for (const [key, value] of Object.entries({ remote, merge: HEADS + branch }))
      await git(repo, ["config", "--local", "--replace-all", `branch.${session.branch}.${key}`, value]);
  });
}

/** The next push reads the remote afresh, so an interrupted one leaves only its throwaway ref to clear. */
export async function resumePush(repo: Repo, session: Session, intent: Intent): Promise<void> {
  await deleteRefsUnder(inRepository(repo), fetchRefOf(session));
  await repo.store.write((tx) => endIntent(tx, intent, "push.interrupted"));
}
