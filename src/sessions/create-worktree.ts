import path from "node:path";
import { addCodexFolder } from "../clients/codex-folder.ts";
import { Refusal } from "../contract/refusal.ts";
import { HEADS } from "../git/refs.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { holdAgainstPruning, settleWorktree } from "../git/worktrees.ts";
import { entryAt, move, remove } from "../host/files.ts";
import { withSharedLock } from "../ownership/locks.ts";
import { registerWorktree } from "../ownership/registration.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { freeBlock } from "../workspace/ports.ts";
import type { ReadySpare } from "../workspace/spares.ts";
import { aimSubmodules } from "../workspace/submodule-links.ts";
import type { CreatePlan } from "./create-plan.ts";

/** What `git worktree add` does, with only the registration under the shared lock. Returns a block of ports that was free meanwhile. */
export async function makeWorktree(repo: Repo, session: Session, plan: CreatePlan): Promise<number> {
  const { makes, spare, layout, head } = plan;
  if (!makes.worktree) {
    addCodexFolder(session.repository, session.worktree);
    return freeBlock(repo.store, session.port);
  }
  const folder = spare?.worktree ?? session.worktree;
  await (spare ? claimSpare(repo, session, spare) : registerWorktree(repo, session, session));

  repo.progress(`Checking out ${session.branch}`);
  const config: Record<string, string> = layout.settings.has("checkout.workers") ? {} : { "checkout.workers": "0" };
  const checkout = runStep(
    inWorktree(repo, folder),
    "The checkout",
    ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"],
    config,
  );
  // The ports are tried while Git works. Neither may be left running when the other fails.
  const probe = freeBlock(repo.store, session.port);
  await Promise.allSettled([checkout, probe]);
  await checkout;
  if (spare) await moveIn(repo, session, spare);
  addCodexFolder(session.repository, session.worktree);

  // The hook could run what the bundle holds.
  if (plan.arrival) return probe;
  const hookIsConfigured = [...layout.settings.keys()].some(
    (key) => key === "core.hookspath" || /^(hook|includeif)\./.test(key),
  );
  if (hookIsConfigured || entryAt(path.join(repo.here.commonDir, "hooks", "post-checkout"))) {
    const args = ["hook", "run", "--ignore-missing", "post-checkout", "--", "0".repeat(head.length), head, "1"];
    await runStep(inWorktree(repo, session.worktree), "The post-checkout hook", args);
  }
  return probe;
}

async function claimSpare(repo: Repo, session: Session, spare: ReadySpare): Promise<void> {
  // They are copied afresh, since the main checkout's may have changed.
  for (const name of spare.included) remove(path.join(spare.worktree, name));
  await git(
    inWorktree(repo, spare.worktree),
    ["symbolic-ref", "-m", "hedgerow: create", "HEAD", HEADS + session.branch],
    { userCode: true },
  );
}

/** A spare is renamed last, so one that has arrived is complete. */
async function moveIn(repo: Repo, session: Session, spare: ReadySpare): Promise<void> {
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  // The commit that the spare waited on is not the session's, and a close would ask where it went.
  remove(path.join(adminDir, "logs", "HEAD"));
  if (entryAt(path.join(adminDir, "modules"))) await aimSubmodules(repo, spare.worktree, session.worktree);
  return withSharedLock(repo, "registration", () => {
    holdAgainstPruning(adminDir);
    move(spare.worktree, session.worktree);
    settleWorktree(adminDir, session.worktree);
  });
}

async function runStep(scope: Repo, name: string, args: string[], config?: Record<string, string>): Promise<void> {
  const result = await git(scope, args, { userCode: true, expect: "any", config });
  scope.signal.throwIfAborted();
  if (result.status === 0) return;
  throw new Refusal("GIT_COMMAND_FAILED", `${name} ${describeEnd(result)}. No session was made`, {
    details: outputDetails(result),
  });
}
