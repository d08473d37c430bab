import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../contract/refusal.ts";
import { foldersAbove } from "../../git/records.ts";
import { ABSENT_MODE } from "../../git/trees.ts";
import { entryAt, move, remove, removeIfEmpty } from "../../host/files.ts";
import { walk } from "../walk.ts";
import { ABSENT, blockerOf, isSame, localEntry, type Step, unpackBlobs } from "./incoming.ts";
import { LINK_MODE } from "./local.ts";
import type { Backup } from "./store.ts";

/**
 * Each file changes in one step, and only if nobody has saved it since it was judged. A kill leaves every file old or
 * new, and the next pull merges from there. Gives the steps that changed something.
 */
export async function takeIn(backup: Backup, steps: readonly Step[], scratch: string): Promise<Step[]> {
  const stored = steps.filter(({ after, merged }) => after.mode !== ABSENT_MODE && !merged);
  await unpackBlobs(
    backup,
    stored.map(({ after }) => after.sha),
    scratch,
  );
  const taken: Step[] = [];
  for (const step of steps) {
    const file = path.join(backup.cwd, step.path);
    const draft = step.after.mode === ABSENT_MODE ? undefined : writeDraft(step, file, scratch);
    const now = localEntry(backup, step.path);
    if (isSame(now, step.after)) continue;
    if (!(isSame(now, step.before) || isSame(now, ABSENT)) || blockerOf(backup, step.path)) throw savedMeanwhile(file);
    if (draft) {
      clearEmptyFolders(file);
      move(draft, file);
    } else {
      fs.unlinkSync(file);
      // A kind's own folder stays, so that an empty board is still a board.
      for (const folder of foldersAbove(step.path).slice(0, -2)) removeIfEmpty(path.join(backup.cwd, folder));
    }
    taken.push({ ...step, before: now });
  }
  return taken;
}

/** A file that is replaced keeps its permissions, other than the right to run it. */
function writeDraft({ after, merged }: Step, file: string, scratch: string): string {
  const draft = path.join(scratch, "draft");
  const content = merged ?? fs.readFileSync(path.join(scratch, after.sha));
  remove(draft);
  if (after.mode === LINK_MODE) {
    fs.symlinkSync(content, draft);
    return draft;
  }
  fs.writeFileSync(draft, content, { flush: merged !== undefined });
  const old = entryAt(file);
  const access = (old?.isFile() ? old : fs.statSync(draft)).mode & 0o666;
  fs.chmodSync(draft, after.mode === "100755" ? access | ((access & 0o444) >> 2) : access);
  return draft;
}

function clearEmptyFolders(place: string): void {
  if (!entryAt(place)?.isDirectory()) return;
  for (const { file } of [...walk(place)].reverse()) removeIfEmpty(file);
  removeIfEmpty(place);
}

function savedMeanwhile(file: string): Refusal {
  return new Refusal(
    "GIT_STATE_AMBIGUOUS",
    `${file} changed during the pull, and was left as it is. Some records may have arrived`,
    {
      details: { path: file },
      next: [{ id: "pull-again", why: "Merge the rest", argv: ["records", "pull"] }],
    },
  );
}
