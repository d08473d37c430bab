import type { WantedClaim } from "../claims/claim.ts";
import { nearbyClaims } from "../claims/claim-table.ts";
import { asClaimant, type Claimant } from "../claims/claimant.ts";
import { conflictRefusal, findConflict } from "../claims/conflict.ts";
import { applyPlan, decideEdit } from "../claims/edit.ts";
import { bracesWarning, placeIn, readResource } from "../claims/resource.ts";
import { uninterruptible } from "../contract/context.ts";
import { asRefusal } from "../contract/refusal.ts";
import { HEADS, updateRefs } from "../git/refs.ts";
import { isWithin } from "../host/files.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { sessionLock } from "../ownership/locks.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { insertSession } from "../ownership/session-table.ts";
import { beginIntent } from "../store/intents.ts";
import { withLock } from "../store/lock.ts";
import { blockToGive, heldPorts, unheldBlocks } from "../workspace/ports.ts";
import { deleteSpare } from "../workspace/spare-table.ts";
import { withSpare } from "../workspace/spares.ts";
import { type CreateInput, type CreatePlan, reservePlace } from "./create-plan.ts";
import { activate, type CreateIntent, undoCreate } from "./create-undo.ts";
import { makeWorktree } from "./create-worktree.ts";

export interface Created {
  session: Session;
  from_spare: boolean;
  warnings: string[];
}

/** Makes the session, from a spare if there is one. Its setup is still to be run. */
export function createSession(repo: Repo, plan: CreatePlan, input: CreateInput): Promise<Created> {
  if (!plan.makes.worktree || plan.arrival) return createFrom(repo, plan, input);
  return withSpare(repo, plan.layout, plan.session.worktree_root, (spare) =>
    createFrom(
      repo,
      spare ? { ...plan, spare, session: { ...plan.session, admin_name: spare.admin_name } } : plan,
      input,
    ),
  );
}

function createFrom(caller: Repo, plan: CreatePlan, input: CreateInput): Promise<Created> {
  const { makes, head, spare, arrival } = plan;
  const intent: CreateIntent = newIntent(caller, plan.session, "create", {
    makes,
    head,
    spare: spare?.worktree,
    want: arrival?.claims ?? wantedClaims(caller, plan.session, input),
    imported: arrival !== undefined,
  });
  return withLock(underIntent(caller, intent), sessionLock(caller, plan.session), async (repo) => {
    const reserved = await reserve(repo, plan, intent);
    let madeBranch = false;
    try {
      await arrival?.fetch(repo);
      if (makes.branch)
        await updateRefs(inRepository(repo), "hedgerow: create", [
          { name: HEADS + reserved.branch, from: null, to: head },
        ]);
      madeBranch = makes.branch;
      const seenFree = await makeWorktree(repo, reserved, plan);
      await arrival?.fill(repo, reserved);

      const want = arrival?.claims ?? wantedClaims(repo, reserved, input);
      const session = await repo.store.write(async (tx) => {
        const claimed = await applyPlan(repo, tx, reserved, await decideEdit(tx, reserved, { want }));
        await arrival?.record(tx, claimed.session);
        return activate(tx, claimed.session, intent, await blockToGive(tx, seenFree, reserved.port));
      });
      return {
        session,
        from_spare: spare !== undefined,
        warnings: want.flatMap((claim) => bracesWarning(reserved.place, claim)),
      };
    } catch (error) {
      // A branch that Git refused to make is someone else's. One whose making was interrupted may be ours.
      const branch = madeBranch || (makes.branch && repo.signal.aborted);
      await undoCreate(
        uninterruptible(repo),
        reserved,
        { ...intent, plan: { ...intent.plan, makes: { ...makes, branch } } },
        asRefusal(error).code,
      );
      throw error;
    }
  });
}

function wantedClaims({ here }: Repo, session: Session, input: CreateInput): WantedClaim[] {
  const place = placeIn(session.worktree, here);
  // The caller cannot know the new worktree's path, so an absolute path in its own stands for the same one there.
  const rebased = (typed: string): string =>
    here.worktree && isWithin(here.worktree, typed) ? session.worktree + typed.slice(here.worktree.length) : typed;
  return (input.claims ?? []).map((typed) => ({
    ...readResource(place, rebased(typed)),
    mode: input.mode ?? "exclusive-write",
  }));
}

function reserve(repo: Repo, plan: CreatePlan, intent: CreateIntent): Promise<Claimant> {
  // A claim's kind is only known after the checkout. Its narrowest reading already shows most conflicts, at no cost.
  const atLeast = intent.plan.want.map((claim): WantedClaim => (claim.guessed ? { ...claim, kind: "file" } : claim));
  return repo.store.write(async (tx) => {
    if (plan.spare) await deleteSpare(tx, plan.spare.spare_id);
    const session = {
      ...(await reservePlace(tx, plan)),
      port: plan.spare?.port ?? unheldBlocks(await heldPorts(tx)).next().value,
    };
    const claimant = asClaimant(repo, session, plan.layout.config);
    const conflict = await findConflict(nearbyClaims(tx), claimant, atLeast);
    if (conflict) throw await conflictRefusal(tx, claimant, conflict);
    await insertSession(tx, session);
    await beginIntent(tx, intent);
    return claimant;
  });
}
