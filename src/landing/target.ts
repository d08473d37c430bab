import { LIST_SESSIONS, Refusal } from "../contract/refusal.ts";
import { listBranchCopies, preferredCopy, type Ref } from "../git/refs.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";

/** The target's tip: the local branch, or a remote's copy where there is none. */
export async function readTarget(repo: Repo, target: string): Promise<Ref> {
  const ref = preferredCopy(await listBranchCopies(inRepository(repo), target), target);
  if (ref) return ref;
  throw new Refusal(
    "INVALID_BASE_REF",
    `The target ${target} no longer exists. Make it again with \`git branch ${target} <commit>\``,
    { details: { target }, next: [LIST_SESSIONS] },
  );
}
