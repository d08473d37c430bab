import fs from "node:fs";
import path from "node:path";
import { isGranted, standingOf } from "../claims/authorize.ts";
import { type LoggedCommit, pathsOfCommits, readLog } from "../git/history.ts";
import { HEADS, resolveCommit, updateRefs } from "../git/refs.ts";
import { gitText } from "../git/run.ts";
import { entryAt } from "../host/files.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { endIntent, type Intent } from "../store/intents.ts";
import { dropIndexBackup } from "./staging.ts";

export type CommitIntent = Intent<{ head: string; mergeHeads: string[] }>;

export type Outcome =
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
      await gitText(scope, ["log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", ref, "--"])
    ).startsWith(reflogAction(intent));
  return isOurs
    ? { outcome: "proven-committed", sha, paths: await pathsOfCommits(scope, made) }
    : { outcome: "unresolved", sha };
}

/** Moves the branch back unless it has moved on. No file changes, and a concluded merge is open again. */
export async function takeBack(repo: Repo, session: Session, intent: CommitIntent, sha: string): Promise<void> {
  const { head, mergeHeads } = intent.plan;
  const adminDir = adminDirOfSession(repo.here.commonDir, session);
  await updateRefs(inRepository(repo), "hedgerow: take back a commit with unauthorized paths", [
    { name: HEADS + session.branch, from: sha, to: head },
  ]);
  if (mergeHeads.length > 0 && entryAt(adminDir))
    fs.writeFileSync(path.join(adminDir, "MERGE_HEAD"), `${mergeHeads.join("\n")}\n`);
}

/** A commit that was made but never checked is checked now, against the claims. */
export async function resumeCommit(repo: Repo, session: Session, intent: CommitIntent): Promise<void> {
  const result = await observeOutcome(repo, session, intent, false);
  let takenBack = false;
  if (result.outcome === "proven-committed") {
    takenBack = !(
      await repo.store.read((reader) => standingOf(reader, session, result.paths, "exclusive-write"))
    ).every(isGranted);
    if (takenBack) await takeBack(repo, session, intent, result.sha);
  }
  // The index is left as it is: someone may have staged more since.
  dropIndexBackup(adminDirOfSession(repo.here.commonDir, session));
  await repo.store.write((tx) =>
    endIntent(tx, intent, "commit.reconciled", {
      outcome: result.outcome,
      commit_sha: "sha" in result ? result.sha : null,
      taken_back: takenBack,
    }),
  );
}
