import path from "node:path";
import { secureClaims } from "../changes/secure-claims.ts";
import { unlandedCommits } from "../changes/unlanded.ts";
import { claimantOf } from "../claims/claimant.ts";
import { Refusal } from "../contract/refusal.ts";
import { EVERY_PATH, INDEX, ownPathsOfMerge, pathsOfCommits } from "../git/history.ts";
import { records, sortedPaths } from "../git/records.ts";
import { HEADS } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { readText } from "../host/files.ts";
import { guardSession } from "../ownership/guard.ts";
import type { Repo } from "../ownership/repo.ts";
import { currentSession } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { requireUnheld } from "./edit.ts";

/** Holds a plain `git commit` to the claims. Returns the paths that it checked. */
export async function checkCommit(repo: Repo): Promise<string[]> {
  const { head, gitDir } = repo.here;
  // `git commit -a` and `git commit <path>` prepare an index of their own.
  const index = repo.env.GIT_INDEX_FILE;
  const scope = index ? { ...repo, gitEnv: { GIT_INDEX_FILE: path.resolve(repo.cwd, index) } } : repo;
  const mergeHeads = readText(path.join(gitDir, "MERGE_HEAD"))?.trim().split("\n");
  const paths =
    head && mergeHeads
      ? await ownPathsOfMerge(scope, [head, ...mergeHeads], INDEX)
      : records((await git(scope, ["diff", "--cached", "--name-only", ...EVERY_PATH])).stdout);

  if (await currentSession(repo)) await secure(repo, await guardSession(repo, undefined, { editing: true }), paths);
  // Outside a session, concluding a merge or squash of a session's branch is how its work is taken in.
  else if (!mergeHeads && readText(path.join(gitDir, "SQUASH_MSG")) === undefined) await requireUnheld(repo, paths);
  return paths;
}

/** Holds a plain `git push` from a session to the claims. `updates` is what Git gives the hook on standard input. */
export async function checkPush(repo: Repo, updates: string): Promise<string[]> {
  const session = await currentSession(repo);
  if (!session) return [];
  const paths: string[][] = [];
  for (const line of updates.split("\n").filter(Boolean)) {
    const [local = "", remoteRef, remote = ""] = line.split(" ").slice(-3);
    if (![local, remote].every((sha) => /^[0-9a-f]{40,64}$/.test(sha)))
      throw new Refusal("INVALID_HOOK_EVENT", `Git's line "${line.slice(0, 200)}" is not a ref update`);
    if (remoteRef === HEADS + session.target) {
      const land = { id: "land", why: "Land it through the queue, then push", argv: ["land", "--push"] };
      throw new Refusal("PROTECTED_BRANCH", `${session.target} is the target, and a session never pushes there`, {
        next: [land],
      });
    }
    if (/[^0]/.test(local))
      paths.push(
        await pathsOfCommits(repo, await unlandedCommits(repo, session, local, /[^0]/.test(remote) ? [remote] : [])),
      );
  }
  await secure(repo, session, sortedPaths(paths.flat()), true);
  return sortedPaths(paths.flat());
}

async function secure(repo: Repo, session: Session, paths: readonly string[], isPush = false): Promise<void> {
  const claimant = await claimantOf(repo, session);
  if (paths.length > 0)
    await repo.store.write((tx) => secureClaims(repo, tx, claimant, paths, { mustBeHeld: false, isPush }));
}
