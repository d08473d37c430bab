import type { Folding } from "../ownership/session.ts";
import type { Claim, Resource, WantedClaim } from "./claim.ts";
import type { Mode } from "./modes.ts";
import { fold } from "./pattern.ts";

/** A change to one session's claims. Each of the verbs is a form of it. */
export interface ClaimEdit {
  want?: readonly WantedClaim[];
  /** For a wanted resource that is held in another mode. Default: change its mode. */
  keepModes?: boolean;
  /** Resources to release, or every claim that is not wanted. */
  release?: readonly Resource[] | "the-rest";
}

export interface EditPlan {
  add: WantedClaim[];
  change: { claim: Claim; mode: Mode }[];
  release: Claim[];
}

export interface Contradiction {
  wanted: WantedClaim;
  /** The claim that is held, another wanted one, or a release of the same resource. */
  against: Claim | WantedClaim | "release";
}

/** A claim's kind is fixed, so asking again for its name means that claim, unless more is now known to be asked for. */
function isSameClaim(held: Resource, wanted: WantedClaim): boolean {
  if (held.kind === wanted.kind) return true;
  return held.kind === "tree" ? wanted.kind === "file" : held.kind === "file" && wanted.guessed === true;
}

/** `held` must include every claim of the session that the edit names. */
export function planEdit(held: readonly Claim[], edit: ClaimEdit, folding: Folding): EditPlan | Contradiction {
  const nameOf = ({ resource }: Resource): string => fold(resource, folding);
  const released = new Set(edit.release === "the-rest" ? [] : edit.release?.map(nameOf));
  const heldByName = groupBy(held, nameOf);
  const plan: EditPlan = { add: [], change: [], release: [] };
  const kept = new Set<Claim>();

  for (const [name, requests] of groupBy(edit.want ?? [], nameOf)) {
    for (const [kind, [wanted]] of groupBy(requests, (request) => request.kind)) {
      if (!wanted) continue;
      const against = released.has(name) ? "release" : requests.find(({ mode }) => mode !== wanted.mode);
      if (against) return { wanted, against };
      const namesakes = heldByName.get(name) ?? [];
      const claim =
        namesakes.find((other) => other.kind === kind) ?? namesakes.find((other) => isSameClaim(other, wanted));
      if (!claim) plan.add.push(wanted);
      else if (claim.mode !== wanted.mode && edit.keepModes) return { wanted, against: claim };
      else if (claim.mode !== wanted.mode && !kept.has(claim)) plan.change.push({ claim, mode: wanted.mode });
      if (claim) kept.add(claim);
    }
  }
  plan.release = held.filter((claim) => (edit.release === "the-rest" ? !kept.has(claim) : released.has(nameOf(claim))));
  return plan;
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
