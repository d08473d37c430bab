import pMap from "p-map";
import { gitLines } from "../git/run.ts";
import { parallelism } from "../host/processes.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { proveIntegration } from "../sessions/proof.ts";
import { baseOf, reviewTip, type Start } from "./base.ts";
import { setProofCommit, type TaskRow } from "./task-table.ts";

/** The commits that `tip` lacks, and of those the ones that no longer exist at all. */
async function lacking(
  repo: Repo,
  commits: readonly string[],
  tip: string,
): Promise<{ lacked: Set<string>; gone: Set<string> }> {
  const list = (...args: string[]): Promise<string[]> =>
    gitLines(inRepository(repo), ["rev-list", "--ignore-missing", "--stdin", ...args], {
      input: `${commits.join("\n")}\n`,
    });
  const [existing, beyond] = await Promise.all([list("--no-walk=unsorted"), list(`^${tip}`)]);
  const exists = new Set(existing);
  const gone = new Set(commits.filter((commit) => !exists.has(commit)));
  return { lacked: new Set([...gone, ...beyond]), gone };
}

async function squashOf(repo: Repo, target: string, commit: string): Promise<string | undefined> {
  const proof = await proveIntegration(inRepository(repo), target, commit);
  return proof.by === "empty-merge" ? proof.commit : undefined;
}

/**
 * The accepted tasks whose work the base does not hold. Work that reached the target as a squash is proven once,
 * and the squash stands for it from then on.
 */
export async function absentFrom(repo: Repo, accepted: readonly TaskRow[], start: Start): Promise<Set<string>> {
  const commitOf = ({ proof_commit }: TaskRow): string => proof_commit ?? "";
  const writing = accepted.filter(commitOf);
  if (writing.length === 0) return new Set();
  const base = await baseOf(repo, start);
  const { lacked, gone } = await lacking(repo, writing.map(commitOf), base);
  const absent = writing.filter((row) => lacked.has(commitOf(row)));
  if (absent.length === 0) return new Set();

  // What waits on the review branch is merged together, so one proof serves all of it.
  const review = await reviewTip(repo);
  const notInReview = review && (await lacking(repo, absent.map(commitOf), review)).lacked;
  const witnessOf = (row: TaskRow): string =>
    review && notInReview && !notInReview.has(commitOf(row)) ? review : commitOf(row);
  const witnesses = [...new Set(absent.map(witnessOf))].filter((commit) => !gone.has(commit));
  const squashes = new Map(
    await pMap(witnesses, async (commit) => [commit, await squashOf(repo, start.target, commit)] as const, {
      concurrency: parallelism(),
    }),
  );
  const found = [...squashes.values()].filter((squash) => squash !== undefined);
  if (found.length === 0) return new Set(absent.map(({ task }) => task));

  // A proof may rest on a remote's copy of the target, which the base need not hold yet.
  const beyondBase = (await lacking(repo, found, base)).lacked;
  return repo.store.write(async (tx) => {
    const still = new Set<string>();
    for (const row of absent) {
      const squash = squashes.get(witnessOf(row));
      if (squash && !beyondBase.has(squash)) await setProofCommit(tx, row, squash);
      else still.add(row.task);
    }
    return still;
  });
}
