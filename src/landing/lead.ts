import { asRefusal, storedRefusal } from "../contract/refusal.ts";
import { count } from "../contract/wording.ts";
import { treeOf } from "../git/trees.ts";
import { readLayout } from "../ownership/layout.ts";
import { resumeIntents } from "../ownership/locks.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { namedSession, requireActive } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { commandRefusal, type Failed } from "../workspace/user-command.ts";
import { stack } from "./candidate.ts";
import { groupByConfinement } from "./confinement-groups.ts";
import { clearCheckouts, type Move, moveTarget } from "./move-target.ts";
import { liveEntries, queueName } from "./queue-locks.ts";
import { moveEntry, type QueueEntry } from "./queue-table.ts";
import { syncAction } from "./sync.ts";
import { readTarget } from "./target.ts";
import { verifyCommit } from "./verify.ts";

const WATCH_MS = 250;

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
    for (const entry of dead) await moveEntry(tx, entry, "withdrawn");
    const waiting = live.filter((entry) => entry.target === target);
    for (const entry of waiting) await moveEntry(tx, entry, "checking");
    return waiting;
  });
  for (const alike of await groupByConfinement(repo, batch))
    await landOrHalve({ repo, target, failures: new Map() }, alike);
}

async function landOrHalve(round: Round, batch: readonly QueueEntry[]): Promise<void> {
  const { repo } = round;
  for (let entries = await stillWanted(repo, batch); entries.length > 0; entries = await stillWanted(repo, batch)) {
    const fault = await attempt(round, entries).then(() => undefined, asRefusal);
    if (fault && repo.signal.aborted) throw fault;
    // No fault: they landed, or the target moved or a submitter left, and what remains goes again.
    if (!fault) continue;
    const [only, another] = entries;
    if (only && !another) return repo.store.write((tx) => moveEntry(tx, only, "failed", storedRefusal(fault)));
    const half = Math.ceil(entries.length / 2);
    await landOrHalve(round, entries.slice(0, half));
    await landOrHalve(round, entries.slice(half));
  }
}

async function stillWanted(repo: Repo, entries: readonly QueueEntry[]): Promise<QueueEntry[]> {
  const { live } = await liveEntries(repo, repo.store);
  return live.filter(({ entry_id }) => entries.some((entry) => entry.entry_id === entry_id));
}

/** Lands the entries together, or throws what stopped them. */
async function attempt(round: Round, entries: readonly QueueEntry[]): Promise<void> {
  const { target } = round;
  const [layout, from] = await Promise.all([readLayout(round.repo), readTarget(round.repo, target)]);
  const repo = inWorktree(round.repo, layout.repository);
  const members: Member[] = [];
  for (const entry of entries) {
    try {
      const session = requireActive(await namedSession(repo.store, entry.session_id));
      members.push({
        entry,
        session,
        commit: await stack(
          { repo, layout, session, code: "LAND_CONFLICT" },
          entry,
          members.at(-1)?.commit ?? from.sha,
        ),
      });
    } catch (error) {
      // What it conflicts with may yet fail its check, so only the target itself can turn an entry down.
      if (repo.signal.aborted) throw error;
      if (members.length === 0)
        await repo.store.write((tx) => moveEntry(tx, entry, "failed", storedRefusal(asRefusal(error))));
    }
  }
  const [first, last] = [members[0], members.at(-1)];
  if (!first || !last) return;

  const to = last.commit;
  const verified = layout.config.verify !== undefined && to !== from.sha;
  if (verified) {
    await clearCheckouts(repo, layout, target, from.sha, to);
    const tree = await treeOf(repo, to);
    repo.progress(`Checking ${count(members.length, "landing")} on ${target}`);
    const failed =
      round.failures.get(tree) ??
      (await whileAllWanted(repo, members, (watched) => verifyCommit(watched, layout, first.session, to)));
    if (failed === "abandoned") return;
    if (failed) {
      round.failures.set(tree, failed);
      const next = [
        syncAction(first.session, "Take the target in, to see the failure in the worktree"),
        { id: "land", why: "Land again once it is fixed", argv: ["land", first.session.branch] },
      ];
      throw commandRefusal("VERIFY_FAILED", failed, `${target} was not moved`, next).with({ candidate_sha: to });
    }
  }
  if (!(await allWanted(repo, members)) || (await readTarget(repo, target)).sha !== from.sha) return;
  const landed: Move["landed"] = members.map(({ entry, commit }) => [
    entry.entry_id,
    { landed_sha: to, merge_sha: commit, verified, batch_size: members.length },
  ]);
  await moveTarget(repo, first.session, {
    target,
    from,
    to,
    landed,
    checkouts: await clearCheckouts(repo, layout, target, from.sha, to),
  });
}

async function allWanted(repo: Repo, members: readonly Member[]): Promise<boolean> {
  const sessions = await Promise.all(members.map(({ entry }) => namedSession(repo.store, entry.session_id)));
  const entries = await stillWanted(
    repo,
    members.map(({ entry }) => entry),
  );
  return entries.length === members.length && sessions.every(({ state }) => state === "active");
}

/** Stops a check once a member withdraws, which is how anyone frees the queue from a change that makes it hang. */
async function whileAllWanted<T>(
  repo: Repo,
  members: readonly Member[],
  work: (repo: Repo) => Promise<T>,
): Promise<T | "abandoned"> {
  const abandon = new AbortController();
  const watcher = setInterval(
    () =>
      allWanted(repo, members).then(
        (wanted) => wanted || abandon.abort(),
        () => {},
      ),
    WATCH_MS,
  );
  try {
    const result = await work({ ...repo, signal: AbortSignal.any([repo.signal, abandon.signal]) });
    return abandon.signal.aborted ? "abandoned" : result;
  } catch (error) {
    if (abandon.signal.aborted) return "abandoned";
    throw error;
  } finally {
    clearInterval(watcher);
  }
}
