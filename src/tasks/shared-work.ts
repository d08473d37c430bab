import { Refusal } from "../contract/refusal.ts";
import { HEADS, updateRefs } from "../git/refs.ts";
import { fetchRef, readRemoteRef } from "../git/remote.ts";
import { describeEnd, type GitResult, git, outputDetails } from "../git/run.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { forRemote, teamRemoteOf } from "../ownership/target-copy.ts";
import type { Attempt } from "./attempt.ts";
import { attemptsOf, logTaskEvent, type TaskRecord } from "./task-table.ts";

// In a team, each audited commit goes to the remote, so that another host can go on from it.

/** In these, each session has its own ref, so a late push can overwrite nobody's work. */
const HIDDEN = "refs/hedgerow/work/";
/** For a remote that takes only branches. */
const VISIBLE = `${HEADS}hedgerow/work/`;

async function pushTo(repo: Repo, argsFor: (folder: string) => string[]): Promise<GitResult> {
  const scope = await forRemote(repo);
  const push = (folder: string): Promise<GitResult> =>
    git(scope, ["push", "--quiet", "--porcelain", "--no-follow-tags", ...argsFor(folder)], {
      userCode: true,
      expect: "any",
    });
  const result = await push(HIDDEN);
  return result.tail.includes("[remote rejected]") ? push(VISIBLE) : result;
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
  const result = await pushTo(repo, (folder) => ["--", remote, `+${commit}:${folder}${attempt.session_id}`]);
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
  for (const ref of new Set(
    attempts.reverse().flatMap(({ session_id }) => [HIDDEN + session_id, VISIBLE + session_id]),
  )) {
    const scope = await forRemote(repo);
    const commit = await readRemoteRef(scope, remote ?? "", ref);
    // The remote is not trusted to say what the work is. The store is.
    if (!commit || !attempts.some((attempt) => sharedCommit(attempt) === commit)) continue;
    const into = ref.replace(VISIBLE, HIDDEN);
    await fetchRef(scope, remote ?? "", ref, into);
    await updateRefs(inRepository(repo), "hedgerow: fetch", [{ name: into, to: null }]);
    return commit;
  }
  return undefined;
}

/** Once it has landed. A ref that stays behind does no harm. */
export async function unshareWork(repo: Repo, record: TaskRecord): Promise<void> {
  const remote = teamRemoteOf(repo);
  const ids = [...new Set((remote ? await sharedAttempts(repo, record) : []).map(({ session_id }) => session_id))];
  if (remote && ids.length > 0)
    await pushTo(repo, (folder) => ["--no-verify", "--", remote, ...ids.map((id) => `:${folder}${id}`)]);
}
