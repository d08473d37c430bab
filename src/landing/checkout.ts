import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../contract/refusal.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import type { Repo } from "../ownership/repo.ts";

const INDEX_PATIENCE_MS = 3000;

/** Changes the files and index entries that differ between two trees, and no others. Git itself refuses when one has been edited. */
export async function switchCheckout(scope: Repo, from: string, to: string): Promise<void> {
  for (let waited = 0; ; waited += 50) {
    await git(scope, ["update-index", "-q", "--unmerged", "--refresh"], { userCode: true, expect: "any" });
    const result = await git(scope, ["read-tree", "-m", "-u", "--no-recurse-submodules", from, to], {
      userCode: true,
      expect: "any",
    });
    if (result.status === 0) return;
    // Editors take the index's lock for moments, all day long.
    if (!result.tail.includes("index.lock") || waited >= INDEX_PATIENCE_MS) {
      throw new Refusal("GIT_COMMAND_FAILED", `git read-tree ${describeEnd(result)}`, {
        details: outputDetails(result),
      });
    }
    await sleep(50);
  }
}
