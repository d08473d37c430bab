import { isGranted, standingOf } from "../claims/authorize.ts";
import { claimantOf } from "../claims/claimant.ts";
import { type LoggedCommit, pathsOfCommits, readLog } from "../git/history.ts";
import { HEADS, resolveCommit, updateRefs } from "../git/refs.ts";
import { gitText } from "../git/run.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { endIntent, type Intent } from "../store/intents.ts";
import { closeOperation, type PendingOperation, reopenOperation } from "./pending-operation.ts";
import { dropIndexBackup } from "./staging.ts";

export type CommitIntent = Intent<{ head: string; pending: PendingOperation }>;

type Outcome =
  | { outcome: "proven-committed"; sha: string; paths: string[] }
  | { outcome: "proven-absent" }
  | { outcome: "unresolved"; sha: string | undefined };

/** Goes into the reflog, where it tells this commit from any other that the branch gets. */
export function reflogAction(intent: Intent): string {
  return `commit (hedgerow ${intent.intent_id})`;
}

/** Reads back what became of a commit. `reported` says that Git itself claimed success. */
export async function observeOutcome(
  repo: Repo,
  session: Session,
  intent: CommitIntent,
  reported: boolean,
): Promise<Outcome> {
  const scope = inRepository(repo);
  const ref = HEADS + session.branch;
  const { head } = intent.plan;
  const range = ["--first-parent", "--ignore-missing", ref, `^${head}`];
  const made: LoggedCommit[] = await readLog(scope, range, { lenient: true });
  const sha = made[0]?.sha ?? (await resolveCommit(scope, ref));
  if (sha === head) return { outcome: "proven-absent" };
  if (!sha || made.at(-1)?.parents[0] !== head) return { outcome: "unresolved", sha };
  const isOurs =
    reported ||
    (
      await gitText(scope, [
        "log",
        "--walk-reflogs",
        "-1",
        "--no-show-signature",
        "--encoding=UTF-8",
        "--format=%gs",
        ref,
        "--",
      ])
    ).startsWith(reflogAction(intent));
  return isOurs
    ? { outcome: "proven-committed", sha, paths: await pathsOfCommits(scope, made) }
    : { outcome: "unresolved", sha };
}

/** Moves the branch back, and says whether that could be done. No file changes, and a concluded merge is open again. */
export async function takeBack(repo: Repo, session: Session, intent: CommitIntent, sha: string): Promise<boolean> {
  const { head, pending } = intent.plan;
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  const [scope, name] = [inRepository(repo), HEADS + session.branch];
  // First, since after a kill nothing would tell a branch that was moved back from one that never moved.
  reopenOperation(adminDir, pending);
  const moved = await updateRefs(scope, "hedgerow: take back a commit with unauthorized paths", [
    { name, from: sha, to: head },
  ]).then(
    () => true,
    async () => (await resolveCommit(scope, name)) === head,
  );
  if (!moved) closeOperation(adminDir, pending);
  return moved;
}

/** A commit that was made but never checked is checked now, against the claims. */
export async function resumeCommit(repo: Repo, session: Session, intent: CommitIntent): Promise<void> {
  const result = await observeOutcome(repo, session, intent, false);
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  let takenBack = false;
  if (result.outcome === "proven-committed") {
    const claimant = await claimantOf(repo, session);
    const standings = await repo.store.read((reader) => standingOf(reader, claimant, result.paths, "exclusive-write"));
    if (standings.every(isGranted)) closeOperation(adminDir, intent.plan.pending);
    else takenBack = await takeBack(repo, session, intent, result.sha);
  }
  // The index is left as it is: someone may have staged more since.
  dropIndexBackup(adminDir);
  await repo.store.write((tx) =>
    endIntent(tx, intent, "commit.reconciled", {
      outcome: result.outcome,
      commit_sha: "sha" in result ? result.sha : null,
      taken_back: takenBack,
    }),
  );
}
