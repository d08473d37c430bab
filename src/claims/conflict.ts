import type { NextAction } from "../contract/refusal.ts";
import { Refusal } from "../contract/refusal.ts";
import { agentStateOf } from "../ownership/agent-table.ts";
import { sessionById } from "../ownership/session-table.ts";
import { askAhead } from "../store/ask-ahead.ts";
import type { Reader } from "../store/store.ts";
import type { Claim, WantedClaim } from "./claim.ts";
import type { NearbyClaims } from "./claim-table.ts";
import { type Asker, type Claimant, isShared } from "./claimant.ts";
import { COMPATIBLE } from "./modes.ts";
import { overlaps } from "./pattern.ts";
import { spell } from "./resource.ts";

export interface Conflict {
  wanted: WantedClaim;
  held: Claim;
}

export function conflictsWith(
  held: WantedClaim & Pick<Claim, "session_id">,
  wanted: WantedClaim,
  session: Asker,
): boolean {
  return (
    held.session_id !== session.session_id &&
    !COMPATIBLE[held.mode][wanted.mode] &&
    overlaps(held, wanted, session.folding) &&
    !isShared(session, wanted) &&
    !isShared(session, held)
  );
}

export async function findConflict(
  nearby: NearbyClaims,
  session: Asker,
  wantedClaims: readonly WantedClaim[],
): Promise<Conflict | undefined> {
  for await (const [wanted, claims] of askAhead(wantedClaims, nearby)) {
    const held = claims.find((claim) => conflictsWith(claim, wanted, session));
    if (held) return { wanted, held };
  }
  return undefined;
}

export async function conflictRefusal(
  reader: Reader,
  claimant: Asker | Claimant,
  { wanted, held }: Conflict,
): Promise<Refusal> {
  const owner = await sessionById(reader, held.session_id);
  const who = `${owner?.branch}${owner?.label ? ` (${owner.label})` : ""}`;
  const owner_agent = await agentStateOf(reader, held.session_id);
  const orphaned =
    owner_agent === "orphaned"
      ? ". That session is orphaned: its agent is gone, and its claims stay until it is resumed, released or discarded"
      : "";
  const how =
    held.resource === wanted.resource ? `in ${held.mode} mode` : `through its ${held.mode} claim on ${held.resource}`;
  return new Refusal("RESOURCE_CLAIM_CONFLICT", `${wanted.resource} is held by ${who} ${how}${orphaned}`, {
    details: {
      resource: wanted.resource,
      mode: wanted.mode,
      owner_claim_id: held.claim_id,
      owner_resource: held.resource,
      owner_mode: held.mode,
      owner_session_id: held.session_id,
      owner_branch: owner?.branch,
      owner_worktree: owner?.worktree,
      owner_label: owner?.label,
      ...(owner_agent && { owner_agent }),
    },
    next: [
      ...("state" in claimant && claimant.state === "active" ? [waitAction(claimant, wanted)] : []),
      {
        id: "list-owner-claims",
        why: "See what that session holds",
        argv: ["session", "claims", owner?.branch ?? held.session_id],
      },
    ],
  });
}

function waitAction({ place, branch }: Claimant, { resource, kind, mode }: WantedClaim): NextAction {
  const typed = `${spell(place, resource).replace(/^-/, "./-")}${kind === "tree" ? "/" : ""}`;
  const flags = [...(mode === "exclusive-write" ? [] : ["--mode", mode]), "--wait", "--sync", "--session", branch];
  return {
    id: "wait-for-claim",
    why: "Queue for it, and take in the holder's work once it lands",
    argv: ["session", "claim", typed, ...flags],
  };
}
