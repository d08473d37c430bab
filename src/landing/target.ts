import { LIST_SESSIONS, Refusal } from "../contract/refusal.ts";
import type { Ref } from "../git/refs.ts";
import type { Repo } from "../ownership/repo.ts";
import { findTargetTip } from "../ownership/target-copy.ts";

/** The target's tip: the local branch, or a remote's copy in a team or where there is none. */
export async function readTarget(repo: Repo, target: string): Promise<Ref> {
  const ref = await findTargetTip(repo, target);
  if (ref) return ref;
  throw new Refusal(
    "INVALID_BASE_REF",
    `The target ${target} no longer exists. Make it again with \`git branch ${target} <commit>\``,
    { details: { target }, next: [LIST_SESSIONS] },
  );
}
