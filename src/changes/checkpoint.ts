import * as v from "valibot";
import { isCovered, standingOf } from "../claims/authorize.ts";
import type { Claimant } from "../claims/claimant.ts";
import { Strings } from "../contract/fields.ts";
import { pathsOfCommits } from "../git/history.ts";
import { findHiddenEdits, readUnwatchedEntries } from "../git/index-file.ts";
import { sortedPaths } from "../git/records.ts";
import { type Change, readStatus } from "../git/status.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { unlandedCommits } from "./unlanded.ts";

export const Checkpoint = v.object({
  session_id: v.string(),
  branch: v.string(),
  head: v.nullable(v.string()),
  paths: v.object({ changed: Strings, staged: Strings, unstaged: Strings, untracked: Strings, committed: Strings }),
  in_claim: Strings,
  out_of_claim: Strings,
});
export type Checkpoint = v.InferOutput<typeof Checkpoint>;

/** What a session has touched, committed or not, sorted by whether it may write there. */
export async function takeCheckpoint(
  repo: Repo,
  session: Claimant,
): Promise<{ checkpoint: Checkpoint; changes: Change[] }> {
  const scope = enterWorktree(repo, session);
  const tip = (repo.here.worktree === session.worktree && repo.here.head) || "HEAD";
  const [{ head, changes }, hidden, committed] = await Promise.all([
    readStatus(scope),
    readUnwatchedEntries(scope).then((entries) => findHiddenEdits(scope, entries)),
    unlandedCommits(scope, session, tip, [session.base_revision]).then((commits) => pathsOfCommits(scope, commits)),
  ]);
  const where = (state: "staged" | "unstaged" | "untracked"): string[] =>
    changes.filter((change) => change[state]).map(({ path }) => path);
  const paths = {
    changed: sortedPaths([...changes.map(({ path }) => path), ...hidden]),
    staged: sortedPaths(where("staged")),
    unstaged: sortedPaths([...where("unstaged"), ...hidden]),
    untracked: sortedPaths(where("untracked")),
    committed,
  };
  const standings = await repo.store.read((reader) =>
    standingOf(reader, session, sortedPaths([...paths.changed, ...committed]), "write"),
  );
  const claimed = (wanted: boolean): string[] =>
    standings.filter((standing) => isCovered(standing) === wanted).map(({ path }) => path);
  const { session_id, branch } = session;
  return {
    checkpoint: {
      session_id,
      branch,
      head: head ?? null,
      paths,
      in_claim: claimed(true),
      out_of_claim: claimed(false),
    },
    changes,
  };
}
