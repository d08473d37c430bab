import { asRefusal, Refusal, storedRefusal } from "../contract/refusal.ts";
import { count } from "../contract/wording.ts";
import { HEADS } from "../git/refs.ts";
import { treeOf } from "../git/trees.ts";
import { type Layout, readLayout } from "../ownership/layout.ts";
import { resumeIntents } from "../ownership/locks.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { namedSession, requireActive } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { fetchTarget, teamRemoteOf } from "../ownership/target-copy.ts";
import type { Reader } from "../store/store.ts";
import { commandRefusal, type Failed } from "../workspace/user-command.ts";
import { landAction, syncAction } from "./actions.ts";
import { stack } from "./candidate.ts";
import { groupByConfinement } from "./confinement-groups.ts";
import { type Move, moveTarget } from "./move-target.ts";
import { liveEntries, queueName } from "./queue-locks.ts";
import { moveEntry, type QueueEntry } from "./queue-table.ts";
import { moveRemoteTarget } from "./remote-target.ts";
import { readTarget } from "./target.ts";
import { clearCheckouts } from "./target-checkouts.ts";
import { verifyCommit } from "./verify.ts";
import { allWanted, stillWanted, whileAllWanted } from "./wanted.ts";

/** A `verify` or a hook that itself moves the target would otherwise keep the queue going round for ever. */
const MAX_TRIES = 10;

interface Round {
  repo: Repo;
  target: string;
  /** Trees that failed their check. Halving meets them again, and need not run it twice. */
  failures: Map<string, Failed>;
}

interface Member {
  entry: QueueEntry;
  session: Session;
  /** The candidate's tip once this entry is on it. */
  commit: string;
}

/** Decides every entry that is waiting now. The caller holds the queue's lock. */
export async function leadRound(repo: Repo, target: string): Promise<void> {
  await resumeIntents(repo, queueName(target));
  const batch = await repo.store.write(async (tx) => {
    const { live, dead } = await liveEntries(repo, tx);
    for (const entry of await ofThisHost(tx, dead)) await moveEntry(tx, entry, "withdrawn");
    const waiting = await ofThisHost(
      tx,
      live.filter((entry) => entry.target === target),
    );
    for (const entry of waiting) await moveEntry(tx, entry, "checking");
    return waiting;
  });
  for (const alike of await groupByConfinement(repo, batch))
    await landOrHalve({ repo, target, failures: new Map() }, alike);
}

/** Only this host has these commits, and knows whether their code must run in a sandbox. Hosts take turns to lead. */
async function ofThisHost(reader: Reader, entries: readonly QueueEntry[]): Promise<QueueEntry[]> {
  const own: QueueEntry[] = [];
  for (const entry of entries) if (!(await namedSession(reader, entry.session_id)).elsewhere) own.push(entry);
  return own;
}

async function landOrHalve(round: Round, batch: readonly QueueEntry[]): Promise<void> {
  const { repo, target } = round;
  let [tries, size] = [0, batch.length];
  for (let entries = await stillWanted(repo, batch); entries.length > 0; entries = await stillWanted(repo, batch)) {
    [tries, size] = [entries.length < size ? 1 : tries + 1, entries.length];
    if (tries > MAX_TRIES) return turnDown(repo, entries, restlessTarget(target));
    const fault = await attempt(round, entries).then(() => undefined, asRefusal);
    if (fault && repo.signal.aborted) throw fault;
    // No fault: they landed, or the target moved or a submitter left, and what remains goes again.
    if (!fault) continue;
    if (entries.length === 1) return turnDown(repo, entries, fault);
    const half = Math.ceil(entries.length / 2);
    await landOrHalve(round, entries.slice(0, half));
    await landOrHalve(round, entries.slice(half));
  }
}

function turnDown(repo: Repo, entries: readonly QueueEntry[], why: Refusal): Promise<void> {
  return repo.store.write(async (tx) => {
    for (const entry of entries) await moveEntry(tx, entry, "failed", storedRefusal(why));
  });
}

function restlessTarget(target: string): Refusal {
  return new Refusal(
    "GIT_STATE_AMBIGUOUS",
    `Something outside the queue moved ${target} during each of ${MAX_TRIES} tries. See what with \`git reflog ${target}\`, and stop it`,
    { details: { target } },
  );
}

/** Lands the entries together, or throws what stopped them. */
async function attempt(round: Round, entries: readonly QueueEntry[]): Promise<void> {
  const { target } = round;
  const remote = teamRemoteOf(round.repo);
  if (remote) await fetchTarget(round.repo, remote, target);
  const [layout, from] = await Promise.all([readLayout(round.repo), readTarget(round.repo, target)]);
  const repo = inWorktree(round.repo, layout.repository);
  const members = await stackAll(repo, layout, entries, from.sha);
  const [first, last] = [members[0], members.at(-1)];
  if (!first || !last) return;

  const to = last.commit;
  const batch = members.map(({ entry }) => entry);
  // A target that is another name for a branch moves that branch, and so its checkouts.
  const branch = from.pointsAt.startsWith(HEADS) ? from.pointsAt.slice(HEADS.length) : target;
  const findCheckouts = async (): ReturnType<typeof clearCheckouts> =>
    remote ? [] : clearCheckouts(repo, layout.repository, branch, from.sha, to);
  const verified =
    layout.config.verify !== undefined && to !== from.sha && batch.some(({ method }) => method !== "take-in");
  let failed: Failed | undefined;
  if (verified) {
    await findCheckouts();
    const tree = await treeOf(repo, to);
    repo.progress(`Checking ${count(members.length, "landing")} on ${target}`);
    const verdict =
      round.failures.get(tree) ??
      (await whileAllWanted(repo, batch, (watched) => verifyCommit(watched, layout, first.session, to)));
    if (verdict === "abandoned") return;
    failed = verdict;
    if (failed) round.failures.set(tree, failed);
  }
  // A failure counts no more than a pass does once the target has moved: it may have been mended.
  if (failed && remote) await fetchTarget(repo, remote, target);
  if (failed?.stopped !== "cancelled" && (await readTarget(repo, target)).sha !== from.sha) return;
  if (failed) {
    const next = [
      syncAction(first.session, "Take the target in, to see the failure in the worktree"),
      landAction(first.entry, "Land again once it is fixed"),
    ];
    throw commandRefusal("VERIFY_FAILED", failed, `${target} was not moved`, next).with({ candidate_sha: to });
  }
  const checkouts = await findCheckouts();
  if (!(await allWanted(repo, batch))) return;
  const landed: Move["landed"] = members.map(({ entry, commit }) => [
    entry.entry_id,
    { landed_sha: to, merge_sha: commit, verified, batch_size: members.length },
  ]);
  const move = { target: branch, from, to, landed };
  await (remote
    ? moveRemoteTarget(repo, remote, first.session, move)
    : moveTarget(repo, first.session, move, checkouts));
}

/** Merges each entry onto the last. One that does not merge is left for the next attempt, unless it is the first. */
async function stackAll(repo: Repo, layout: Layout, entries: readonly QueueEntry[], tip: string): Promise<Member[]> {
  const members: Member[] = [];
  for (const entry of entries) {
    try {
      const session = requireActive(await namedSession(repo.store, entry.session_id));
      const commit = await whileAllWanted(repo, [entry], (watched) =>
        stack({ repo: watched, layout, session, code: "LAND_CONFLICT" }, entry, members.at(-1)?.commit ?? tip),
      );
      if (commit !== "abandoned") members.push({ entry, session, commit });
    } catch (error) {
      if (repo.signal.aborted) throw error;
      // What it conflicts with may yet fail its check, so only the target itself can turn an entry down.
      if (members.length === 0) await turnDown(repo, [entry], asRefusal(error));
    }
  }
  return members;
}
