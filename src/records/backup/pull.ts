import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../contract/refusal.ts";
import { some } from "../../contract/wording.ts";
import { GITLINK_MODE } from "../../git/index-file.ts";
import { updateRefs } from "../../git/refs.ts";
import { fetchBranch, readRemoteBranch } from "../../git/remote.ts";
import { gitText } from "../../git/run.ts";
import { diffTrees, type TreeChange, treeOf } from "../../git/trees.ts";
import { remove } from "../../host/files.ts";
import { withRecordsLock } from "../folder.ts";
import { isBacked } from "../walk.ts";
import { planIncoming } from "./incoming.ts";
import { asGitFailure } from "./origin.ts";
import { type Backup, BRANCH, commitTree, emptyTree, HEAD_REF, resetIndex } from "./store.ts";
import { type Summary, summarise } from "./summary.ts";
import { takeIn } from "./take-in.ts";

export interface Pulling {
  keepBoth: boolean;
  /** Files that follow from the others. A conflict in one is settled by writing it afresh. */
  generated: ReadonlyMap<string, () => void>;
}

export interface Pulled extends Summary {
  commit: string;
  /** `theirs` is null when the other side removed the file. */
  kept_both: { path: string; theirs: string | null }[];
}

/** The branch takes the origin's records, and what differs here stays in the files, for the next push to scan. */
export async function pullRecords(backup: Backup, pulling: Pulling): Promise<Pulled> {
  const { head } = backup;
  const remote = await fetchOrigin(backup);
  const base = head && (await gitText(backup, ["merge-base", head, remote], { expect: [0, 1] }));
  if (head && base === remote) return { commit: head, ...summarise([]), kept_both: [] };

  const changes = (await diffTrees(backup, base || emptyTree(backup), remote)).filter(isRecord);
  const merged = await withRecordsLock(backup, backup.records, () => mergeIn(backup, changes, remote, pulling));
  // A commit that a killed push left here stays in the history.
  const commit =
    head && base !== head
      ? await commitTree(backup, await treeOf(backup, remote), [remote, head], "Take the origin's records")
      : remote;
  await updateRefs(backup, "records pull", [{ name: HEAD_REF, from: head ?? null, to: commit }]);
  await resetIndex(backup, commit);
  return { commit, ...merged };
}

async function fetchOrigin(backup: Backup): Promise<string> {
  backup.progress("Fetching the records");
  return fetchBranch(backup, "origin", BRANCH).catch(async (error) => {
    if (await readRemoteBranch(backup, "origin", BRANCH).catch(asGitFailure)) return asGitFailure(error);
    throw new Refusal("NO_REMOTE_RECORDS", `The origin has no ${BRANCH} branch, so there are no records to pull`, {
      next: [{ id: "push-records", why: "Send this machine's records first", argv: ["records", "push"] }],
    });
  });
}

/** An origin's word is not taken for what may be written, on a filesystem that ignores case either. */
function isRecord({ path: name, after }: TreeChange): boolean {
  const isOdd = name.split("/").some((part) => /^(?:\.{0,2}|\.git)$/i.test(part));
  return !isOdd && isBacked(name) && !/^\.records\.git(?:\/|$)/i.test(name) && after.mode !== GITLINK_MODE;
}

async function mergeIn(
  backup: Backup,
  changes: readonly TreeChange[],
  remote: string,
  { keepBoth, generated }: Pulling,
): Promise<Omit<Pulled, "commit">> {
  const scratch = path.join(backup.gitDir, "incoming");
  remove(scratch);
  fs.mkdirSync(scratch);
  try {
    const plan = await planIncoming(backup, changes, `.theirs-${remote.slice(0, 7)}`, scratch);
    const conflicts = plan.conflicts.filter((conflict) => !generated.has(conflict.path));
    if (conflicts.length > 0 && !keepBoth) throw recordsConflict(conflicts.map((conflict) => conflict.path));
    const taken = await takeIn(backup, [...plan.steps, ...conflicts.flatMap(({ copy }) => copy ?? [])], scratch);
    for (const conflict of plan.conflicts) generated.get(conflict.path)?.();
    const kept = conflicts.map((conflict) => ({ path: conflict.path, theirs: conflict.copy?.path ?? null }));
    return { ...summarise(taken), kept_both: kept };
  } finally {
    remove(scratch);
  }
}

function recordsConflict(files: string[]): Refusal {
  return new Refusal("RECORDS_CONFLICT", `Both sides changed the same lines of ${some(files)}. Nothing was changed`, {
    details: { files },
    next: [
      {
        id: "keep-both",
        why: "Keep yours, and save the other version beside it",
        argv: ["records", "pull", "--keep-both"],
      },
    ],
  });
}
