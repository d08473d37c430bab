import fs from "node:fs";
import path from "node:path";
import { setIndexEntries } from "../git/index-file.ts";
import type { ConflictStage } from "../git/merge.ts";
import { entryAt } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";

/**
 * Marks the paths as unmerged, so that no commit takes them unawares, and puts branch names on the markers
 * in place of commit ids. The index entries of `restaged` are left alone.
 */
export async function showConflicts(
  repo: Repo,
  session: Session,
  stages: readonly ConflictStage[],
  restaged: ReadonlySet<string> = new Set(),
): Promise<void> {
  const open = stages.filter((entry) => !restaged.has(entry.path));
  await setIndexEntries(repo, [
    ...open.map((entry) => `0 ${entry.sha}\t${entry.path}`),
    ...open.map((entry) => `${entry.mode} ${entry.sha} ${entry.stage}\t${entry.path}`),
  ]);
  for (const name of new Set(stages.map((entry) => entry.path))) labelMarkers(session, name);
}

function labelMarkers({ worktree, branch, target }: Session, name: string): void {
  const file = path.join(worktree, name);
  const entry = entryAt(file);
  if (!entry?.isFile()) return;
  const text = fs.readFileSync(file, "latin1");
  const labelled = text.replace(
    /^(<{7,}|>{7,}) [0-9a-f]{40,64}/gm,
    (_marker, sign: string) => `${sign} ${Buffer.from(sign.startsWith("<") ? branch : target).toString("latin1")}`,
  );
  if (labelled === text) return;
  // It holds uncommitted work, so it is never left half written.
  const draft = path.join(path.dirname(file), ".hedgerow-draft");
  fs.writeFileSync(draft, labelled, { encoding: "latin1", mode: entry.mode });
  fs.renameSync(draft, file);
}
