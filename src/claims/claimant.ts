import type { Config } from "../contract/config.ts";
import { readConfigFor } from "../ownership/layout.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import type { Resource } from "./claim.ts";
import { type Place, placeIn } from "./resource.ts";
import { type SharedFiles, sharedRuleOf } from "./shared.ts";

/** A session, with what its claims are judged by. That is read beforehand, since a transaction starts no process. */
export interface Claimant extends Session {
  shared: SharedFiles;
  place: Place;
}

/** All that decides a conflict. Someone outside every session asks with an empty id. */
export type Asker = Pick<Claimant, "session_id" | "folding" | "shared">;

export function asClaimant({ here }: Repo, session: Session, { shared = {} }: Config): Claimant {
  return { ...session, shared, place: placeIn(session.worktree, here) };
}

export async function claimantOf(repo: Repo, session: Session): Promise<Claimant> {
  return asClaimant(repo, session, await readConfigFor(repo, session));
}

/** A shared file needs no claim, and a claim on one blocks nobody. */
export function isShared({ shared, folding }: Asker, { resource, kind }: Resource): boolean {
  return kind === "pattern" ? Object.hasOwn(shared, resource) : sharedRuleOf(shared, resource, folding) !== undefined;
}
