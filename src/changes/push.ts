import * as v from "valibot";
import { Claim } from "../claims/claim.ts";
import type { Claimant } from "../claims/claimant.ts";
import { placeIn, readPath } from "../claims/resource.ts";
import { uninterruptible } from "../contract/context.ts";
import { Strings, warnings } from "../contract/fields.ts";
import { enforceLimit } from "../contract/limits.ts";
import { asRefusal, type NextAction, Refusal } from "../contract/refusal.ts";
import { pathsOfCommits } from "../git/history.ts";
import { deleteRefsUnder, HEADS, requireCommit } from "../git/refs.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { enterWorktree } from "../ownership/presence.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import { beginIntent, endIntent, type Intent } from "../store/intents.ts";
import {
  chooseDestination,
  claimFlags,
  type Destination,
  fetchRefOf,
  observeRemote,
  type PushInput,
  pushAction,
} from "./push-plan.ts";
import { recordPush } from "./push-tracking.ts";
import { PushFacts, transmit } from "./push-transmit.ts";
import { reportingClaims, secureClaims } from "./secure-claims.ts";
import { unlandedCommits } from "./unlanded.ts";

export const Pushed = v.object({
  ...PushFacts.entries,
  resources: Strings,
  claims_taken: v.array(Claim),
  reconciliation: v.optional(v.object({ outcome: v.literal("proven-pushed"), retry_safe: v.literal(false) })),
  warnings,
});
export type Pushed = v.InferOutput<typeof Pushed>;

export function pushBranch(caller: Repo, guarded: Claimant, input: PushInput): Promise<Pushed> {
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
  session: Claimant,
  intent: Intent,
  destination: Destination,
  input: PushInput,
): Promise<Pushed> {
  const { remote, branch } = destination;
  const flags = claimFlags(input);
  const retry = pushAction("retry-push", "Try again", destination, ...flags);
  const source = await requireCommit(repo, HEADS + session.branch, "The branch");
  repo.progress(`Reading ${branch} on ${remote}`);
  const { observed, relation } = await observeRemote(repo, session, destination, source).catch((error) =>
    beforeSending(error, retry),
  );
  const facts = {
    session_id: session.session_id,
    source_sha: source,
    remote,
    branch,
    target_ref: HEADS + branch,
    observed_remote_sha: observed,
    relation,
  };
  const overwrites = relation === "behind" || relation === "diverged";
  const force = {
    ...pushAction("force-push", "Overwrite the remote's commits", destination, ...flags, "--force"),
    destructive: true,
  };
  if (overwrites && !input.force) throw needsForce(facts, force);

  const resources = await pathsOfCommits(
    repo,
    await unlandedCommits(repo, session, source, observed ? [observed] : []),
  );
  enforceLimit("changed_paths", resources.length);
  const claims_taken = await repo.store.write((tx) =>
    secureClaims(repo, tx, session, resources, { mustBeHeld: flags.length > 0, isPush: true }),
  );

  const needed = relation !== "up-to-date";
  const reconciled =
    needed &&
    (await reportingClaims(
      claims_taken,
      transmit(repo, session, intent, destination, facts, overwrites ? force : retry),
    ));
  return {
    ...facts,
    resources,
    claims_taken,
    ...(reconciled && { reconciliation: { outcome: "proven-pushed" as const, retry_safe: false as const } }),
    warnings: await recordPush(uninterruptible(repo), session, destination, reconciled || !needed ? source : undefined),
  };
}

/** A remote that cannot be read has certainly not been pushed to. */
function beforeSending(error: unknown, retry: NextAction): never {
  if (!(error instanceof Refusal) || error.code !== "FETCH_FAILED") throw error;
  throw new Refusal("PUSH_FAILED", `${error.message}. Nothing was sent`, {
    details: { ...error.details, reconciliation: { outcome: "proven-absent", retry_safe: true } },
    next: [retry],
  });
}

function needsForce(facts: PushFacts, force: NextAction): Refusal {
  const { remote, branch, relation } = facts;
  const state =
    relation === "behind"
      ? "has commits that this branch lacks"
      : "and this branch each have commits that the other lacks";
  return new Refusal(
    relation === "behind" ? "PUSH_BEHIND" : "PUSH_DIVERGED",
    `${remote}/${branch} ${state}. Take them in with \`git pull ${remote} ${branch}\`, or overwrite them`,
    { details: facts, next: [force] },
  );
}

/** The next push reads the remote afresh, so an interrupted one leaves only its throwaway ref to clear. */
export async function resumePush(repo: Repo, session: Session, intent: Intent): Promise<void> {
  await deleteRefsUnder(inRepository(repo), fetchRefOf(session));
  await repo.store.write((tx) => endIntent(tx, intent, "push.interrupted"));
}
