import path from "node:path";
import { asRefusal } from "../contract/refusal.ts";
import { entriesOf } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { keptWorktree } from "./trash-entry.ts";

/** Above this many files and folders, starting a process is quicker than waiting for the work. */
const SLIMMED_AT_ONCE = 64;

/** Slims a session that was just retired: now if it is small, else in the background. The caller holds its lock. */
export async function slimSoon(repo: Repo, session: Session): Promise<void> {
  if (!isSmall(keptWorktree(session))) return repo.detach(repo.here.commonDir, ["trash", "slim", session.session_id]);
  // Slimming only saves space, and `gc` tries again, so its failure is not the close's.
  await (await import("./slim.ts"))
    .slim(repo, session)
    .catch((error) => repo.progress(`Not slimmed: ${asRefusal(error).message}`));
}

function isSmall(root: string): boolean {
  const folders = [root];
  let seen = 0;
  for (const folder of folders) {
    const entries = entriesOf(folder);
    seen += entries.length;
    if (seen > SLIMMED_AT_ONCE) return false;
    folders.push(...entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(folder, name)));
  }
  return true;
}
