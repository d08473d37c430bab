import fs from "node:fs";
import path from "node:path";
import { claimantOf } from "../claims/claimant.ts";
import { asRefusal } from "../contract/refusal.ts";
import {
  entriesOf,
  entryAt,
  readText,
  realPath,
  remove,
  removeIfEmpty,
  removeTree,
  replaceFile,
} from "../host/files.ts";
import { sandboxPath } from "../ownership/confinement.ts";
import { namedLock, withSessionLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { endIntent, type Intent } from "../store/intents.ts";
import { type BroughtOut, bringOut, keepTheRest, keptRef, type Terms } from "./bring-out.ts";
import { type Exported, exportObjects } from "./export.ts";
import type { Prepared } from "./prepare.ts";
import { activityStamp } from "./private-git.ts";
import { recoveryWarnings } from "./run-warnings.ts";

export type SandboxIntent = Intent<{ socketFolder: string; cgroup: string | null }>;

/** All that is needed to bring a run's commits out, by its launcher or, after a kill, by anyone. It holds none of the caller's variables. */
export interface RunRecord extends Terms {
  prepared: Prepared;
  /** The private Git folder's state when it was last read. */
  stamp: string;
  placeholders: string[];
  outcome: Pick<BroughtOut, "head" | "refused">;
  exported?: Exported;
}

export function runFolderOf({ here }: Repo, { session_id, intent_id }: Intent): string {
  return sandboxPath(here.commonDir, session_id, intent_id);
}

/** Nearly always small, and then several times quicker to remove by hand than with `rm`. The command may have left read-only folders in it. */
async function removeRunFolder(runFolder: string): Promise<void> {
  const empty = (folder: string): void => {
    for (const entry of entriesOf(folder)) (entry.isDirectory() ? empty : fs.unlinkSync)(`${folder}/${entry.name}`);
    fs.rmdirSync(folder);
  };
  try {
    empty(runFolder);
  } catch {
    await removeTree(runFolder);
  }
}

export function saveRecord(runFolder: string, record: RunRecord): void {
  replaceFile(path.join(runFolder, "run.json"), JSON.stringify(record));
}

/** Brings out whatever has changed since the last time. When nothing has, it starts no process. */
export async function catchUp(repo: Repo, selected: Session, runFolder: string, record: RunRecord): Promise<RunRecord> {
  const stamp = activityStamp(runFolder, selected.admin_name, selected.branch);
  if (stamp === record.stamp && !record.outcome.refused) return record;
  const exported =
    stamp === record.stamp && record.exported
      ? record.exported
      : await exportObjects(repo, record.prepared, runFolder, selected.branch, record.base);
  const offered = [...new Set([...record.offered, exported.tip ?? record.last])];
  saveRecord(runFolder, { ...record, offered });
  const { head, refused } = await withSessionLock(repo, selected, async (locked, session) =>
    bringOut(locked, await claimantOf(locked, session), exported, { ...record, offered }),
  );
  const next = {
    ...record,
    stamp,
    exported,
    offered: refused ? offered : [],
    last: head ?? record.last,
    outcome: { head: head ?? record.outcome.head, refused },
  };
  saveRecord(runFolder, next);
  return next;
}

/** Ends a run whose command is gone: the last commits come out, and the private folder goes unless it could not be read. */
export async function endRun(
  repo: Repo,
  session: Session,
  intent: SandboxIntent,
): Promise<BroughtOut & { warnings: string[] }> {
  const runFolder = runFolderOf(repo, intent);
  const saved: RunRecord | undefined = JSON.parse(readText(path.join(runFolder, "run.json")) ?? "null") ?? undefined;
  const result: BroughtOut & { warnings: string[] } = { head: null, refused: null, kept_refs: [], warnings: [] };
  let keepFolder = entriesOf(path.join(runFolder, "git/lfs/objects")).length > 0 ? "it holds LFS objects" : undefined;
  let tipRef: string | undefined;
  try {
    const record = saved && (await catchUp(repo, session, runFolder, saved));
    tipRef = record?.exported?.tip && keptRef(session, record.exported.tip);
    Object.assign(result, record?.outcome, {
      kept_refs: record?.exported ? await keepTheRest(repo, session, record.exported) : [],
    });
    if (
      record?.exported?.isMerging &&
      !entryAt(path.join(repo.here.commonDir, "worktrees", session.admin_name, "MERGE_HEAD"))
    )
      result.warnings.push("A merge was left open in the sandbox. Its files remain as uncommitted changes");
  } catch (error) {
    keepFolder = asRefusal(error).message;
  }
  result.warnings.push(
    ...recoveryWarnings(
      session.branch,
      result,
      result.kept_refs.find((ref) => ref === tipRef),
    ),
  );
  if (keepFolder)
    result.warnings.push(
      `The sandbox's Git folder is kept at ${runFolder}/git, because ${keepFolder}. Its configuration is the command's, so run no Git there`,
    );
  else await removeRunFolder(runFolder);

  for (const file of saved?.placeholders ?? [])
    if (realPath(file) === file && !removeIfEmpty(file) && entryAt(file)?.size === 0) remove(file);
  if (!removeIfEmpty(intent.plan.socketFolder)) remove(intent.plan.socketFolder);
  if (intent.plan.cgroup) removeIfEmpty(intent.plan.cgroup);
  await repo.store.write((tx) =>
    endIntent(tx, intent, "sandbox.ended", {
      commit_sha: result.head,
      code: result.refused?.code,
      kept_refs: result.kept_refs,
      warnings: result.warnings,
    }),
  );
  return result;
}

/** Ends the run of a launcher that was killed. What it would have said is in the log. */
export async function concludeRun(repo: Repo, session: Session, intent: SandboxIntent): Promise<void> {
  await endRun(repo, session, intent);
  remove(namedLock(repo, intent.owner).file);
}
