import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { resolveCommit } from "../../git/refs.ts";
import { type Change, readStatus } from "../../git/status.ts";
import { entryAt } from "../../host/files.ts";
import type { LandIntent } from "../../landing/move-target.ts";
import { inWorktree, type Repo } from "../../ownership/repo.ts";
import { RECORDS_FOLDER, type Records } from "../../records/folder.ts";
import { listIntents } from "../../store/intents.ts";

export type Baseline = [path: string, signature: string][];

const LOOKS = 40;
const PAUSE_MS = 50;

/** Each changed path, with a signature that any further write to it alters. */
export function signChanges(worktree: string, changes: readonly Change[]): Map<string, string> {
  return new Map(
    changes
      .filter((change) => !change.path.startsWith(`${RECORDS_FOLDER}/`))
      .map((change) => {
        const entry = entryAt(path.join(worktree, change.path));
        return [change.path, entry ? `${entry.size} ${entry.mtimeMs}` : "deleted"];
      }),
  );
}

/** The main checkout's uncommitted changes before a task begins. */
export async function readMainBaseline(repo: Repo, { worktree }: Records): Promise<Baseline> {
  if (!worktree) return [];
  return [...signChanges(worktree, (await readStatus(inWorktree(repo, worktree), { lenient: true })).changes)];
}

/** The uncommitted changes that are new since then. A landing shows as some for a moment, so a look that met one is repeated. */
export async function newInMain(repo: Repo, { worktree }: Records, baseline: Baseline = []): Promise<string[]> {
  if (!worktree) return [];
  const [scope, before] = [inWorktree(repo, worktree), new Map(baseline)];
  for (let look = 1; ; look++) {
    const { head, changes } = await readStatus(scope, { lenient: true });
    const fresh = [...signChanges(worktree, changes)].flatMap(([name, now]) => (before.get(name) === now ? [] : name));
    const metLanding = fresh.length > 0 && ((await isLanding(repo)) || (await resolveCommit(scope, "HEAD")) !== head);
    if (!metLanding || look === LOOKS) return fresh;
    await sleep(PAUSE_MS);
  }
}

/** One on a branch that is checked out nowhere touches no file. */
async function isLanding({ store }: Repo): Promise<boolean> {
  return (await listIntents(store)).some(
    (intent) => intent.kind === "land" && (intent as LandIntent).plan.gitDirs.length > 0,
  );
}
