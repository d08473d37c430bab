import path from "node:path";
import type { WantedClaim } from "../claims/claim.ts";
import { nearbyClaims } from "../claims/claim-table.ts";
import { conflictRefusal, findConflict } from "../claims/conflict.ts";
import { applyPlan, decideEdit } from "../claims/edit.ts";
import { bracesWarning, placeIn, readResource } from "../claims/resource.ts";
import { uninterruptible } from "../contract/context.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { HEADS, updateRefs } from "../git/refs.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { entryAt, isWithin } from "../host/files.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { sessionLock } from "../ownership/locks.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { insertSession } from "../ownership/session-table.ts";
import { beginIntent } from "../store/intents.ts";
import { withLock } from "../store/lock.ts";
import { type CreateInput, type CreatePlan, reservePlace } from "./create-plan.ts";
import { activate, type CreateIntent, undoCreate } from "./create-undo.ts";
import { registerWorktree } from "./registration.ts";

export async function createSession(
  caller: Repo,
  plan: CreatePlan,
  input: CreateInput,
): Promise<{ session: Session; warnings: string[] }> {
  const intent: CreateIntent = newIntent(caller, plan.session, "create", { makes: plan.makes, head: plan.head });
  return withLock(
    underIntent(caller, intent),
    sessionLock(caller, plan.session.session_id, plan.session.branch),
    async (repo) => {
      const reserved = await reserve(repo, plan, intent, input);
      let madeBranch = false;
      try {
        if (plan.makes.branch)
          await updateRefs(inRepository(repo), "hedgerow: create", [
            { name: HEADS + reserved.branch, from: null, to: plan.head },
          ]);
        madeBranch = plan.makes.branch;
        if (plan.makes.worktree) await checkOut(repo, reserved, plan);

        const want = wantedClaims(repo, reserved, input);
        const session = await repo.store.write(async (tx) =>
          activate(tx, (await applyPlan(repo, tx, reserved, await decideEdit(tx, reserved, { want }))).session, intent),
        );
        return {
          session,
          warnings: want.flatMap((claim) => bracesWarning(placeIn(session.worktree, repo.here), claim)),
        };
      } catch (error) {
        // A branch that Git refused to make is someone else's. One whose making was interrupted may be ours.
        const branch = madeBranch || (plan.makes.branch && repo.signal.aborted);
        await undoCreate(
          uninterruptible(repo),
          reserved,
          { ...intent, plan: { ...intent.plan, makes: { ...plan.makes, branch } } },
          asRefusal(error).code,
        );
        throw error;
      }
    },
  );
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

function reserve(repo: Repo, plan: CreatePlan, intent: CreateIntent, input: CreateInput): Promise<Session> {
  // A claim's kind is only known after the checkout. Its narrowest reading already shows most conflicts, at no cost.
  const atLeast = wantedClaims(repo, plan.session, input).map(
    (claim): WantedClaim => (claim.guessed ? { ...claim, kind: "file" } : claim),
  );
  return repo.store.write(async (tx) => {
    const session = await reservePlace(tx, plan);
    const conflict = await findConflict(nearbyClaims(tx), session, atLeast);
    if (conflict) throw await conflictRefusal(tx, conflict);
    await insertSession(tx, session);
    await beginIntent(tx, intent);
    return session;
  });
}

/** What `git worktree add` does, with only the registration under the shared lock. */
async function checkOut(repo: Repo, session: Session, { head, layout }: CreatePlan): Promise<void> {
  await registerWorktree(repo, session);
  repo.progress(`Checking out ${session.branch}`);
  const config: Record<string, string> = layout.settings.has("checkout.workers") ? {} : { "checkout.workers": "0" };
  const scope = inWorktree(repo, session.worktree);
  await runStep(scope, "The checkout", ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"], config);
  const hookIsConfigured = [...layout.settings.keys()].some(
    (key) => key === "core.hookspath" || /^(hook|includeif)\./.test(key),
  );
  if (hookIsConfigured || entryAt(path.join(repo.here.commonDir, "hooks", "post-checkout"))) {
    await runStep(scope, "The post-checkout hook", [
      "hook",
      "run",
      "--ignore-missing",
      "post-checkout",
      "--",
      "0".repeat(head.length),
      head,
      "1",
    ]);
  }
}

async function runStep(scope: Repo, name: string, args: string[], config?: Record<string, string>): Promise<void> {
  const result = await git(scope, args, { userCode: true, expect: "any", config });
  scope.signal.throwIfAborted();
  if (result.status !== 0)
    throw new Refusal("GIT_COMMAND_FAILED", `${name} ${describeEnd(result)}. No session was made`, {
      details: outputDetails(result),
    });
}
