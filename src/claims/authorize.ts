import { excerpt, LIMITS } from "../contract/limits.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Reader, Transaction } from "../store/store.ts";
import { type Claim, literal } from "./claim.ts";
import { nearbyClaims } from "./claim-table.ts";
import { type Claimant, isShared } from "./claimant.ts";
import { type Conflict, conflictRefusal, conflictsWith } from "./conflict.ts";
import { type Applied, applyPlan, transitionAction } from "./edit.ts";
import { FENCE_CODES } from "./fence.ts";
import { grants, type Mode } from "./modes.ts";
import { covers, fold } from "./pattern.ts";
import { spell } from "./resource.ts";

export const AUTHORIZATION_CODES = [
  "RESOURCE_CLAIM_CONFLICT",
  "INSUFFICIENT_CLAIM_MODE",
  "MISSING_RESOURCE_CLAIM",
  ...FENCE_CODES,
] as const;

/** How one path stands for a session that needs a mode on it. */
export interface Standing {
  path: string;
  /** The session's claims that cover the path: those strong enough, and the others. */
  granting: Claim[];
  weaker: Claim[];
  conflict: Conflict | undefined;
  /** Nobody owns it, so it needs no claim. */
  shared: boolean;
}

export async function standingOf(
  reader: Reader,
  session: Claimant,
  paths: readonly string[],
  mode: Mode,
): Promise<Standing[]> {
  const nearby = nearbyClaims(reader);
  const standings: Standing[] = [];
  for (const path of paths) {
    const wanted = { ...literal(path), mode };
    const claims = await nearby(wanted);
    const own = claims.filter(
      (claim) => claim.session_id === session.session_id && covers(claim, path, session.folding),
    );
    const held = claims.find((claim) => conflictsWith(claim, wanted, session));
    standings.push({
      path,
      granting: own.filter((claim) => grants(claim.mode, mode)),
      weaker: own.filter((claim) => !grants(claim.mode, mode)),
      conflict: held && { wanted, held },
      shared: isShared(session, wanted),
    });
  }
  return standings;
}

export function isCovered({ granting, shared }: Standing): boolean {
  return shared || granting.length > 0;
}

export function isGranted(standing: Standing): boolean {
  return isCovered(standing) && !standing.conflict;
}

/** Refuses unless the session already holds every path in at least `mode`. */
export async function authorizePaths(
  reader: Reader,
  session: Claimant,
  paths: readonly string[],
  mode: Mode,
): Promise<Standing[]> {
  const standings = await standingOf(reader, session, paths, mode);
  const denied = standings.filter((standing) => !isGranted(standing));
  const conflict = denied.find((standing) => standing.conflict)?.conflict;
  if (conflict) throw await conflictRefusal(reader, session, conflict);

  const weak = denied.find(({ weaker }) => weaker.length > 0);
  if (weak) {
    // Raising a wide claim for one path's sake would shut others out, or be refused.
    const exact = weak.weaker.find(
      ({ resource }) => fold(resource, session.folding) === fold(weak.path, session.folding),
    );
    const held_modes = [...new Set(weak.weaker.map((claim) => claim.mode))];
    throw new Refusal(
      "INSUFFICIENT_CLAIM_MODE",
      `${weak.path} is held in ${held_modes.join(" and ")} mode, and this needs ${mode}`,
      {
        details: { resource: weak.path, required_access: mode, held_modes },
        next: [exact ? transitionAction(session, exact, mode) : claimAction(session, [weak.path], mode)],
      },
    );
  }
  if (denied.length === 0) return standings;

  const missing = denied.map(({ path }) => path);
  throw new Refusal("MISSING_RESOURCE_CLAIM", `${session.branch} has no claim on ${some(missing)}`, {
    details: { resource: missing[0], required_access: mode, ...excerpt("resources", missing) },
    next: [claimAction(session, missing, mode)],
  });
}

function claimAction(session: Claimant, paths: readonly string[], mode: Mode): NextAction {
  const typed = paths.slice(0, LIMITS.listed_details).map((path) => spell(session.place, path).replace(/^-/, "./-"));
  return {
    id: "claim-resource",
    why: paths.length === 1 ? "Claim it" : "Claim them",
    argv: ["session", "claim", ...typed, "--mode", mode, "--session", session.session_id],
  };
}

/** Takes or upgrades whatever the session lacks for `mode` on the paths, all or nothing. */
export async function acquirePaths(
  repo: Repo,
  tx: Transaction,
  session: Claimant,
  paths: readonly string[],
  mode: Mode,
): Promise<Applied> {
  const add = [];
  const change = [];
  // A rename that changes only the spelling names one resource twice.
  const distinct = new Map(paths.map((path) => [fold(path, session.folding), path]));
  for (const { path, granting, weaker, conflict, shared } of await standingOf(
    tx,
    session,
    [...distinct.values()],
    mode,
  )) {
    if (conflict) throw await conflictRefusal(tx, session, conflict);
    if (shared || granting.length > 0) continue;
    const claim = weaker.find(({ kind }) => kind === "file");
    if (claim) change.push({ claim, mode });
    else add.push({ ...literal(path), mode });
  }
  return applyPlan(repo, tx, session, { add, change, release: [] });
}
