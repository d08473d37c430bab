import path from "node:path";
import { resumeIfInterrupted } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { openSessionBy } from "../ownership/session-table.ts";
import { listIntents } from "../store/intents.ts";
import type { Checkout } from "./checkout.ts";

async function ownerOf({ store }: Repo, { gitDir, commonDir }: Checkout): Promise<Session | undefined> {
  return gitDir === commonDir ? undefined : openSessionBy(store, "admin_name", path.basename(gitDir));
}

/**
 * The owner, once whatever a dead process left half done in this checkout is finished or undone.
 * An edit made before that would go into files that are about to be replaced.
 */
export async function settledOwnerOf(repo: Repo, checkout: Checkout): Promise<Session | undefined> {
  const owner = await ownerOf(repo, checkout);
  const unfinished = (await listIntents(repo.store)).filter(({ session_id, kind }) =>
    owner ? session_id === owner.session_id : kind === "land",
  );
  for (const intent of unfinished) await resumeIfInterrupted(repo, intent.owner);
  return unfinished.length === 0 ? owner : ownerOf(repo, checkout);
}
