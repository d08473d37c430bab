import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { isWithin } from "../host/files.ts";
import { requireNoSandbox } from "../ownership/confinement.ts";
import { headRefusal, operationRefusal } from "../ownership/guard.ts";
import { readConfigFor } from "../ownership/layout.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { currentSession, inspectAction } from "../ownership/select.ts";
import { type Session, sessionDetails } from "../ownership/session.ts";
import { type Observation, observeSession } from "../sessions/observe.ts";
import { requireCoordinator } from "../tasks/roles.ts";
import type { Captured } from "./work-capture.ts";

/** A move leaves one owner, so nobody may go on working here. */
async function requireMovable(repo: Repo, { session, processes }: Observation, bundle: string): Promise<void> {
  const { branch, worktree, session_id, repository } = session;
  const details = sessionDetails(session);
  if (isWithin(worktree, bundle))
    throw new Refusal("INVALID_ARGUMENT", "--out lies in the worktree, which --move puts in the trash");
  await requireCoordinator(repo);
  const current = await currentSession(repo);
  if (current && current.session_id !== session_id)
    throw new Refusal(
      "WORKTREE_OWNED_BY_OTHER_SESSION",
      `This is the worktree of ${current.branch}, which may not move ${branch}`,
      {
        details,
        next: [
          {
            id: "move-from-main",
            why: "Move it from the main checkout",
            argv: ["-C", repository, "session", "export", branch, "--move"],
          },
        ],
      },
    );
  if (processes.length > 0)
    throw new Refusal(
      "WORKTREE_IN_USE",
      `Process ${some(processes.map(({ pid }) => String(pid)))} works in ${branch}. End it, or export without --move`,
      { details: { ...details, processes }, next: [inspectAction(session)] },
    );
}

/** Refuses a session that a bundle could not hold whole. `movingTo` is the bundle's path, for a move. */
export async function observeForExport(
  repo: Repo,
  session: Session,
  movingTo: string | undefined,
): Promise<{ seen: Observation; head: string }> {
  enterWorktree(repo, session);
  await requireNoSandbox(repo.store, session, "an export");
  const seen = await observeSession(repo, session, { config: await readConfigFor(repo, session), skipProof: true });
  const { worktree: facts, operation } = seen;
  if (facts instanceof Refusal) throw facts;
  if (operation) throw operationRefusal(session, operation);
  if (!facts?.head || facts.branch !== session.branch)
    throw headRefusal(session, { head: facts?.head, branch: facts?.branch });
  const nested = facts.nested.find(({ path }) => !facts.ignored.some((folder) => `${path}/`.startsWith(folder)));
  if (nested)
    throw new Refusal(
      "NESTED_REPOSITORY",
      `${nested.path} holds ${nested.holds}, which cannot travel. Commit and push it first`,
      {
        details: { ...sessionDetails(session), ...nested },
        next: [inspectAction(session)],
      },
    );
  if (movingTo !== undefined) await requireMovable(repo, seen, movingTo);
  return { seen, head: facts.head };
}

/** Warnings of what stays on this machine, other than ignored files. */
export function leftBehind({ stashes }: Observation, { repositories, largeFiles }: Captured): string[] {
  const notes: [string[], string][] = [
    [stashes, "Stashes stay behind"],
    [repositories, "The checkouts of these repositories stay behind"],
    [largeFiles, "Git LFS's earlier versions of these stay behind, unless you run `git lfs push`"],
  ];
  return notes.flatMap(([names, what]) => (names.length > 0 ? `${what}: ${some(names)}` : []));
}
