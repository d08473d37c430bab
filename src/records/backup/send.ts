import path from "node:path";
import { Refusal } from "../../contract/refusal.ts";
import { count } from "../../contract/wording.ts";
import { isAncestor, resolveCommit } from "../../git/refs.ts";
import { readRemoteBranch } from "../../git/remote.ts";
import { describeEnd, git, outputDetails } from "../../git/run.ts";
import { diffTrees, editTree, type TreeChange } from "../../git/trees.ts";
import { remove, replaceFile } from "../../host/files.ts";
import { walk } from "../walk.ts";
import { asGitFailure } from "./origin.ts";
import type { Payload } from "./payload.ts";
import { adoptSent, type Backup, BRANCH, commitTree, emptyTree, HEAD_REF, sentFile } from "./store.ts";

async function holds(backup: Backup, commit: string): Promise<boolean> {
  const { head } = backup;
  if (head === undefined || head === commit) return head === commit;
  return (await resolveCommit(backup, commit)) !== undefined && isAncestor(backup, commit, head);
}

function remoteAhead(): Refusal {
  return new Refusal("REMOTE_AHEAD", "The origin has records that this machine lacks. Nothing was pushed", {
    next: [{ id: "pull-records", why: "Merge them in, then push again", argv: ["records", "pull"] }],
  });
}

interface Made {
  commit: string | null;
  changes: TreeChange[];
}

async function commitPayload(backup: Backup, { lines, blobs }: Payload): Promise<Made> {
  const { head = null } = backup;
  if (lines.length === 0) return { commit: head, changes: [] };
  // Loose objects can be taken out again one by one.
  await git(backup, ["fast-import", "--quiet"], { input: blobs, config: { "fastimport.unpackLimit": "2000000000" } });
  const tree = await editTree(backup, head ?? emptyTree(backup), lines);
  const changes = await diffTrees(backup, head ?? emptyTree(backup), tree);
  if (changes.length === 0) return { commit: head, changes };
  const commit = await commitTree(
    backup,
    tree,
    head ? [head] : [],
    `Back up ${count(changes.length, "changed record")}`,
  );
  return { commit, changes };
}

/** Gives the reason if the origin did not take the commit. */
async function transmit(backup: Backup, commit: string): Promise<Refusal | undefined> {
  const flags = ["--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
  const result = await git(backup, ["push", ...flags, "origin", `${commit}:${HEAD_REF}`], { expect: "any" });
  if (result.status === 0) return undefined;
  const remote = await readRemoteBranch(backup, "origin", BRANCH).catch(() => null);
  // The connection can fail after the origin has taken the commit.
  if (remote === commit) return undefined;
  if (remote && !(await holds(backup, remote))) return remoteAhead();
  return new Refusal("GIT_COMMAND_FAILED", `git push ${describeEnd(result)}`, { details: outputDetails(result) });
}

function looseObjects({ gitDir }: Backup): string[] {
  const entries = [...walk(path.join(gitDir, "objects"))];
  return entries.filter(({ name }) => /^[0-9a-f]{2}\//.test(name)).map(({ file }) => file);
}

/** The branch moves only once the origin has the commit. If it is rejected, this run's objects go too. */
export async function commitAndPush(backup: Backup, payload: Payload, remote: string | null): Promise<Made> {
  const before = new Set(payload.lines.length > 0 ? looseObjects(backup) : []);
  const made = await commitPayload(backup, payload);
  const { commit, changes } = made;
  if (commit && changes.length > 0) replaceFile(sentFile(backup), `${commit} ${backup.head ?? ""}`, { flush: true });
  const rejection = commit && commit !== remote && (await transmit(backup, commit));
  if (!rejection) {
    await adoptSent(backup);
    return made;
  }
  remove(sentFile(backup));
  for (const file of changes.length > 0 ? looseObjects(backup) : []) if (!before.has(file)) remove(file);
  throw rejection;
}

/** The origin's commit, or null if it has none. Refuses one that this machine lacks. */
export async function readOrigin(backup: Backup): Promise<string | null> {
  const remote = await readRemoteBranch(backup, "origin", BRANCH).catch(asGitFailure);
  if (remote && !(await holds(backup, remote))) throw remoteAhead();
  return remote;
}
