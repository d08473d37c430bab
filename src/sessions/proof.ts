import * as v from "valibot";
import { LIMITS } from "../contract/limits.ts";
import { count, shortSha } from "../contract/wording.ts";
import { type LoggedCommit, readLog } from "../git/history.ts";
import { mergeInMemory, scratchCommit } from "../git/merge.ts";
import { listBranchCopies, requireCommit } from "../git/refs.ts";
import { type GitScope, gitLines, gitText } from "../git/run.ts";
import { readSettings, subsections } from "../git/settings.ts";

export const Integration = v.variant("by", [
  v.object({ by: v.literal("ancestor"), ref: v.string() }),
  v.object({ by: v.literal("empty-merge"), commit: v.string() }),
  v.object({ by: v.literal("unproven"), searched: v.number(), exhausted: v.boolean(), compared: v.array(v.string()) }),
]);
/** How a branch is known to be in its target. `exhausted`: the search ended before its bound did. */
export type Integration = v.InferOutput<typeof Integration>;

type Candidate = Pick<LoggedCommit, "sha" | "tree">;

/** Proves that the target's history holds all of `tip`'s content. With `named`, only that commit is tried. */
export async function proveIntegration(
  scope: GitScope,
  target: string,
  tip: string,
  named?: string,
): Promise<Integration> {
  const only = named === undefined ? undefined : await requireCommit(scope, named, "--integrated-revision");
  const [holder] = await listBranchCopies(scope, target, [`--contains=${tip}`]);
  if (holder) return { by: "ancestor", ref: holder.name };

  const tips = [...new Set((await listBranchCopies(scope, target)).map(({ sha }) => sha))];
  const outsideTarget =
    only !== undefined && (await listBranchCopies(scope, target, [`--contains=${only}`])).length === 0;
  if (tips.length === 0 || outsideTarget) return { by: "unproven", searched: 0, exhausted: true, compared: [] };
  const [own, config] = await Promise.all([
    logPaths(scope, ["--topo-order", tip, "--not", ...tips]),
    plainMergeConfig(scope),
  ]);
  const { candidates, complete } = only
    ? { candidates: await logPaths(scope, ["--no-walk", only]), complete: true }
    : await findCandidates(scope, tips, tip, own);

  const budget = { merges: LIMITS.proof_merges_tried as number };
  const compared: string[] = [];
  for (const candidate of candidates) {
    if (budget.merges <= 0) break;
    compared.push(candidate.sha);
    const absorbs = async (base?: string): Promise<boolean> => {
      const merge = await mergeInMemory(
        scope,
        base ? await scratchCommit(scope, candidate.tree, [base]) : candidate.sha,
        tip,
        config,
      );
      return merge.clean && merge.tree === candidate.tree;
    };
    budget.merges--;
    if ((await absorbs()) && (await holdsEveryUndoing(scope, candidate, own, absorbs, budget)))
      return { by: "empty-merge", commit: candidate.sha };
  }
  return {
    by: "unproven",
    searched: compared.length,
    exhausted: complete && compared.length === candidates.length,
    compared,
  };
}

function logPaths(scope: GitScope, revisions: readonly string[]): Promise<LoggedCommit[]> {
  return readLog(scope, ["--diff-merges=first-parent", ...revisions], { lenient: true });
}

/** Any failure, as on a binary file, counts as a conflict. */
const PLAIN_DRIVER = "git merge-file -q %A %O %B || exit 1";

/** A driver such as `ours` or `union` makes a merge look empty by dropping the branch's side. */
async function plainMergeConfig(scope: GitScope): Promise<Record<string, string>> {
  const drivers = ["union", ...subsections(await readSettings(scope), "merge", "driver")];
  return {
    "merge.renormalize": "false",
    ...Object.fromEntries(drivers.map((name) => [`merge.${name}.driver`, PLAIN_DRIVER])),
  };
}

/** The target's tips, then its commits that touch the branch's paths: likely squashes first, and older before newer. */
async function findCandidates(
  scope: GitScope,
  tips: string[],
  tip: string,
  own: readonly LoggedCommit[],
): Promise<{ candidates: Candidate[]; complete: boolean }> {
  const [ends, since] = await Promise.all([
    logPaths(scope, ["--no-walk", ...tips]),
    logPaths(scope, [`--max-count=${LIMITS.proof_commits_scanned}`, ...tips, `^${tip}`]),
  ]);
  const touched = new Set(own.filter(({ parents }) => parents.length < 2).flatMap(({ paths }) => paths));
  const subjects = new Set(own.slice(0, 1).map(({ subject }) => subject));
  const likeness = ({ paths, subject }: LoggedCommit): number => {
    const shared = paths.filter((path) => touched.has(path)).length;
    return shared / (touched.size + paths.length - shared || 1) + (subjects.has(subject) ? 1 : 0);
  };
  const ranked = since
    .toReversed()
    .map((commit) => ({ commit, score: likeness(commit) }))
    .filter(({ commit, score }) => score > 0 && !tips.includes(commit.sha));
  ranked.sort((a, b) => b.score - a.score);
  return {
    candidates: [...ends, ...ranked.map(({ commit }) => commit)],
    complete: since.length < LIMITS.proof_commits_scanned,
  };
}

/**
 * A merge compares only the ends of the branch. So when the target took an early commit and a later one
 * undid part of it, the merge is empty although the undoing never landed. Merging from the early commit shows it.
 */
async function holdsEveryUndoing(
  scope: GitScope,
  candidate: Candidate,
  own: readonly LoggedCommit[],
  absorbs: (base: string) => Promise<boolean>,
  budget: { merges: number },
): Promise<boolean> {
  const [last, ...earlier] = own;
  if (!last || earlier.length === 0) return true;
  const fork = await gitText(scope, ["merge-base", candidate.sha, last.sha], { expect: [0, 1] });
  const sinceFork = fork
    ? new Set(await gitLines(scope, ["rev-list", "--ancestry-path", `${fork}..${last.sha}`]))
    : undefined;
  const touchedLater = new Set(last.paths);
  for (const [index, commit] of earlier.entries()) {
    const mayBeUndone = earlier.slice(index).some(({ paths }) => paths.some((path) => touchedLater.has(path)));
    if (mayBeUndone && (sinceFork?.has(commit.sha) ?? true) && !(await absorbs(commit.sha))) {
      budget.merges -= index + 1;
      return false;
    }
    for (const path of commit.paths) touchedLater.add(path);
  }
  return true;
}

export function describeIntegration(proof: Integration): string {
  if (proof.by === "ancestor") return `it is an ancestor of ${proof.ref.replace(/^refs\/(heads|remotes)\//, "")}`;
  if (proof.by === "empty-merge") return `commit ${shortSha(proof.commit)} already holds all its changes`;
  return `not proven, after trying ${count(proof.searched, "commit")}`;
}
