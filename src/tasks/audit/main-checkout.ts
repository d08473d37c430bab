import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { resolveCommit } from "../../git/refs.ts";
import { type Change, readStatus } from "../../git/status.ts";
import { entryAt } from "../../host/files.ts";
import { inWorktree, type Repo } from "../../ownership/repo.ts";
import { RECORDS_FOLDER, type Records } from "../../records/folder.ts";
import { listIntents } from "../../store/intents.ts";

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

/** The main checkout's uncommitted changes. A landing shows as some for a moment, so a look that met one is repeated. */
export async function readMainChanges(repo: Repo, { worktree }: Records): Promise<Map<string, string>> {
  if (!worktree) return new Map();
  const scope = inWorktree(repo, worktree);
  for (let look = 1; ; look++) {
    const { head, changes } = await readStatus(scope, { lenient: true });
    const metLanding =
      changes.length > 0 &&
      ((await listIntents(repo.store)).some(({ kind }) => kind === "land") ||
        (await resolveCommit(scope, "HEAD")) !== head);
    if (!metLanding || look === LOOKS) return signChanges(worktree, changes);
    await sleep(PAUSE_MS);
  }
}
