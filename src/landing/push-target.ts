import { Refusal } from "../contract/refusal.ts";
import { HEADS, isAncestor, PATIENT_LOCKS, resolveCommit } from "../git/refs.ts";
import { chooseRemote, readRemoteBranch } from "../git/remote.ts";
import { describeEnd, git, outputDetails } from "../git/run.ts";
import { readSettings } from "../git/settings.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";

export async function chooseTargetRemote(repo: Repo, target: string): Promise<string> {
  const settings = await readSettings(inRepository(repo));
  const tracked = settings.get(`branch.${target}.remote`);
  return chooseRemote(settings, tracked === "." ? undefined : tracked);
}

/** Fast-forwards the remote's target to a landing, and never forces. Other landings may be pushing at the same time. */
export async function pushTarget(
  repo: Repo,
  remote: string,
  landing: { target: string; landed_sha: string; session_id: string },
): Promise<void> {
  const { target, landed_sha, session_id } = landing;
  repo.progress(`Pushing ${target} to ${remote}`);
  let seen: string | null | undefined;
  for (;;) {
    const result = await git(
      repo,
      ["push", "--quiet", "--no-follow-tags", "--", remote, `${landed_sha}:${HEADS}${target}`],
      { userCode: true, expect: "any", config: PATIENT_LOCKS },
    );
    if (result.status === 0) return;
    const now = await readRemoteBranch(repo, remote, target).catch(() => undefined);
    const known = now ? await resolveCommit(repo, now) : undefined;
    if (known && (await isAncestor(repo, landed_sha, known))) return;
    // An earlier landing's push may have got in between.
    if (!known || now === seen || !(await isAncestor(repo, known, landed_sha))) {
      throw new Refusal("PUSH_FAILED", `It landed on the local ${target}, but git push ${describeEnd(result)}`, {
        details: { ...landing, ...outputDetails(result) },
        next: [
          {
            id: "retry-push",
            why: "Push again once the cause is fixed",
            argv: ["land", session_id, "--push", "--keep"],
          },
        ],
      });
    }
    seen = now;
  }
}
