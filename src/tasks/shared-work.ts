import { Refusal } from "../contract/refusal.ts";
import { updateRefs } from "../git/refs.ts";
import { fetchRef, readRemoteRef } from "../git/remote.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { forRemote, teamRemoteOf } from "../ownership/target-copy.ts";
import type { Attempt } from "./attempt.ts";
import { attemptsOf, logTaskEvent, type TaskRecord } from "./task-table.ts";

// In a team, each audited commit goes to the remote, so that another host can go on from it.

/** Each session has its own, so a late push can overwrite nobody's work. */
function refOf({ session_id }: Pick<Attempt, "session_id">): string {
  return `refs/hedgerow/work/${session_id}`;
}

/** What the audit saw, unless it holds a secret or could not be searched for one. */
function sharedCommit({ audit }: Attempt): string | undefined {
  const secrets = audit?.checks.find(({ id }) => id === "effects")?.evidence.secrets;
  return Array.isArray(secrets) && secrets.length === 0 ? (audit?.commit ?? undefined) : undefined;
}

export async function shareWork(repo: Repo, attempt: Attempt): Promise<void> {
  const [remote, commit] = [teamRemoteOf(repo), sharedCommit(attempt)];
  if (!remote || !commit || commit === attempt.base) return;
  // A write, so that a host that has lost the task is stopped here.
  await repo.store.write((tx) => logTaskEvent(tx, attempt, "shared", { commit_sha: commit }));
  const push = ["push", "--quiet", "--no-follow-tags", "--", remote, `+${commit}:${refOf(attempt)}`];
  const result = await git(await forRemote(repo), push, { userCode: true, expect: "any" });
  if (result.status !== 0)
    throw new Refusal(
      "PUSH_FAILED",
      `The work of ${attempt.task} did not reach ${remote}: git push ${describeEnd(result)}`,
      {
        details: outputDetails(result),
      },
    );
}

async function sharedAttempts(repo: Repo, { task, memory }: TaskRecord): Promise<Attempt[]> {
  return (await attemptsOf(repo.store, task)).slice(memory.reopened_at ?? 0).filter(sharedCommit);
}

/** The latest commit that any host has shared of a task. */
export async function fetchSharedWork(repo: Repo, record: TaskRecord): Promise<string | undefined> {
  const remote = teamRemoteOf(repo);
  const attempts = remote ? await sharedAttempts(repo, record) : [];
  for (const ref of new Set(attempts.reverse().map(refOf))) {
    const scope = await forRemote(repo);
    const commit = await readRemoteRef(scope, remote ?? "", ref);
    // The remote is not trusted to say what the work is. The store is.
    if (!commit || !attempts.some((attempt) => sharedCommit(attempt) === commit)) continue;
    await fetchRef(scope, remote ?? "", ref, ref);
    await updateRefs(inRepository(repo), "hedgerow: fetch", [{ name: ref, to: null }]);
    return commit;
  }
  return undefined;
}

/** Once it has landed. A ref that stays behind does no harm. */
export async function unshareWork(repo: Repo, record: TaskRecord): Promise<void> {
  const remote = teamRemoteOf(repo);
  const refs = new Set((remote ? await sharedAttempts(repo, record) : []).map(refOf));
  if (remote && refs.size > 0)
    await git(
      await forRemote(repo),
      ["push", "--quiet", "--no-verify", "--", remote, ...[...refs].map((ref) => `:${ref}`)],
      { expect: "any" },
    );
}
