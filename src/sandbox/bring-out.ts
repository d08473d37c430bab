import path from "node:path";
import * as v from "valibot";
import { secureClaims } from "../changes/secure-claims.ts";
import { unlandedCommits } from "../changes/unlanded.ts";
import type { Claimant } from "../claims/claimant.ts";
import { Strings } from "../contract/fields.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { pathsOfCommits } from "../git/history.ts";
import { HEADS, isAncestor, resolveCommit, updateRefs } from "../git/refs.ts";
import { gitLines } from "../git/run.ts";
import { branchOfGitDir } from "../git/worktrees.ts";
import { remove } from "../host/files.ts";
import { enterWorktree } from "../ownership/presence.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { logEvent } from "../store/events.ts";
import type { Exported } from "./export.ts";
import { requireSameSubmodules, setIndex } from "./host-index.ts";

export const BroughtOut = v.object({
  /** The branch's commit, if this run moved it. */
  head: v.nullable(v.string()),
  refused: v.nullable(v.object({ code: v.string(), message: v.string() })),
  /** Refs that hold what was made inside and did not reach the branch. */
  kept_refs: Strings,
});
export type BroughtOut = v.InferOutput<typeof BroughtOut>;

export interface Terms {
  /** The commit that the run began at. Only what came after it may be rewritten. */
  base: string;
  /** Where this run last left the branch. */
  last: string;
  /** Where it may have left it since, if it was cut short. */
  offered: string[];
  /** The run took over a merge that was open outside. */
  wasMerging: boolean;
  mustBeHeld: boolean;
}

export function keptPrefix({ session_id }: Pick<Session, "session_id">): string {
  return `refs/hedgerow/sandbox/${session_id}/`;
}

/** For the commits that were amended or reset away, as a reflog keeps them. */
export function supersededPrefix(session: Pick<Session, "session_id">): string {
  return `${keptPrefix(session)}superseded/`;
}

/** Moves the session's branch and index to where the sandbox's are, if the claims allow. The caller holds the session's lock. */
export async function bringOut(
  repo: Repo,
  claimant: Claimant,
  exported: Exported,
  terms: Terms,
): Promise<Pick<BroughtOut, "head" | "refused">> {
  const { tip, indexTree } = exported;
  try {
    const scope = enterWorktree(repo, claimant);
    const adminDir = adminDirOfSession(repo.here.commonDir, claimant);
    const current = await resolveCommit(inRepository(repo), HEADS + claimant.branch);
    // Someone outside has committed or switched since. Their index is not this run's to set.
    const isOurs =
      current !== undefined &&
      [terms.last, ...terms.offered].includes(current) &&
      (await branchOfGitDir(repo, adminDir)) === claimant.branch;
    if (!tip || (tip === terms.last && !isOurs)) return { head: null, refused: null };
    if (!isOurs) throw new Refusal("GIT_STATE_AMBIGUOUS", `${claimant.branch} was moved outside the sandbox meanwhile`);

    await requireSameSubmodules(scope, [...(tip === current ? [] : [tip]), indexTree ?? tip]);
    if (tip !== current) await moveBranch(scope, claimant, tip, { ...terms, last: current });
    if ((tip !== terms.base || terms.wasMerging) && !exported.isMerging) remove(path.join(adminDir, "MERGE_HEAD"));
    if (indexTree || tip !== terms.last) await setIndex(scope, indexTree ?? tip);
    return { head: tip === terms.base && tip === terms.last ? null : tip, refused: null };
  } catch (error) {
    const { code, message } = asRefusal(error);
    return { head: null, refused: { code, message } };
  }
}

async function moveBranch(
  scope: Repo,
  claimant: Claimant,
  tip: string,
  { base, last, mustBeHeld }: Terms,
): Promise<void> {
  if (!(await isAncestor(scope, base, tip)))
    throw new Refusal(
      "GIT_STATE_AMBIGUOUS",
      "The branch was rewritten from before the sandbox started, and only commits on top of that are taken",
    );
  const paths = await pathsOfCommits(scope, await unlandedCommits(scope, claimant, tip, [last]));
  await scope.store.write((tx) => secureClaims(scope, tx, claimant, paths, { mustBeHeld }));
  await updateRefs(inRepository(scope), "commit (hedgerow sandbox)", [
    { name: HEADS + claimant.branch, from: last, to: tip },
  ]);
  await scope.store.write((tx) => logEvent(tx, claimant.session_id, "sandbox.committed", { commit_sha: tip }));
}

export function keptRef(session: Session, sha: string): string {
  return keptPrefix(session) + sha.slice(0, 12);
}

/** Gives a ref to every commit made inside that the branch does not hold. Returns the refs of those that were not simply amended away. */
export async function keepTheRest(repo: Repo, session: Session, { named, loose }: Exported): Promise<string[]> {
  const scope = inRepository(repo);
  const elsewhere = [HEADS + session.branch, HEADS + session.target].map((ref) => `^${ref}`);
  const input = `${[...new Set([...named, ...loose])].join("\n")}\n`;
  const unheld =
    loose.length === 0
      ? new Set<string>()
      : new Set(await gitLines(scope, ["rev-list", "--ignore-missing", ...elsewhere, "--stdin"], { input }));
  const kept = [...new Set([...named, ...loose])].filter((sha) => unheld.has(sha));
  await updateRefs(
    scope,
    "hedgerow: keep",
    kept.map((sha) => ({
      name: named.includes(sha) ? keptRef(session, sha) : supersededPrefix(session) + sha,
      to: sha,
    })),
  );
  return kept.filter((sha) => named.includes(sha)).map((sha) => keptRef(session, sha));
}
