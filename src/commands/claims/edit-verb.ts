import * as v from "valibot";
import type { WantedClaim } from "../../claims/claim.ts";
import { ClaimSetChange, changeClaims } from "../../claims/edit.ts";
import type { EditPlan } from "../../claims/edit-plan.ts";
import { Mode } from "../../claims/modes.ts";
import { bracesWarning, PATH_CODES, type Place, placeIn, readResource } from "../../claims/resource.ts";
import type { Context } from "../../contract/context.ts";
import { flag, optional, Strings, warnings, wholeNumber } from "../../contract/fields.ts";
import { exactlyOne } from "../../contract/input.ts";
import { enforceLimit } from "../../contract/limits.ts";
import { asRefusal } from "../../contract/refusal.ts";
import { type Cell, note, toned, type View } from "../../contract/view.ts";
import { some } from "../../contract/wording.ts";
import type { Repo } from "../../ownership/repo.ts";
import { requireActive, SELECTION_CODES } from "../../ownership/select.ts";
import type { Session } from "../../ownership/session.ts";
import type { Transaction } from "../../store/store.ts";
import { longTable } from "../changes/long-table.ts";
import { withSession } from "../shared/repository.ts";

// What the verbs that change a claim set have in common.

export const EDIT_CODES = [
  ...SELECTION_CODES,
  "SESSION_NOT_ACTIVE",
  ...PATH_CODES,
  "CONTRADICTORY_CLAIM",
  "RESOURCE_CLAIM_CONFLICT",
] as const;

export const Edited = v.object({ ...ClaimSetChange.entries, unlanded_paths: Strings, warnings });
export type Edited = v.InferOutput<typeof Edited>;

const Pairs = v.array(v.strictObject({ resource: v.string(), mode: Mode }));
export type Pairs = v.InferOutput<typeof Pairs>;

export function pairs(name: string, description: string): ReturnType<typeof optional<Pairs>> {
  return optional(Pairs, description, { flag: name, value: "path", pair: ["resource", "mode"] });
}

export const generation = {
  if_generation: wholeNumber(0, "Only if the session's claims are still at this generation"),
  force: flag("Whatever the generation"),
};

export function requireGeneration(input: { if_generation?: number; force?: boolean }): void {
  exactlyOne({ "--if-generation": input.if_generation, "--force": input.force });
}

export function readWanted(place: Place, asked: Pairs): WantedClaim[] {
  enforceLimit("claims_per_session", asked.length);
  return asked.map(({ resource, mode }) => ({ ...readResource(place, resource), mode }));
}

export type Decide = (tx: Transaction, session: Session) => Promise<EditPlan>;

/** `prepare` reads the caller's paths, which is done before the store is locked. */
export function runEdit(
  ctx: Context,
  input: { session?: string; if_generation?: number },
  prepare: (place: Place) => Decide,
): Promise<Edited> {
  return withSession(ctx, input.session, async (repo, session) => {
    const place = placeIn(requireActive(session).worktree, repo.here);
    return reportEdit(repo, session, await changeClaims(repo, session, input.if_generation, prepare(place)));
  });
}

async function reportEdit(repo: Repo, session: Session, change: ClaimSetChange): Promise<Edited> {
  const given = [...change.released, ...change.changed.filter(({ mode }) => mode === "read")];
  const warnings = change.added.flatMap((claim) => bracesWarning(placeIn(session.worktree, repo.here), claim));
  // The claims have changed by now, so trouble in Git must not turn the result into a refusal.
  const unknown = (error: unknown): string[] => {
    warnings.push(`Could not tell which changes are left unprotected: ${asRefusal(error).message}`);
    return [];
  };
  const unlanded_paths =
    given.length === 0
      ? []
      : await (await import("../../changes/unprotected.ts")).unprotectedPaths(repo, session, given).catch(unknown);
  if (unlanded_paths.length > 0)
    warnings.push(`Changed here, not landed, and no longer protected: ${some(unlanded_paths)}`);
  return { ...change, unlanded_paths, warnings };
}

export function viewEdit({ added, changed, released, idempotent, claim_set_generation, total }: Edited): View {
  const rows = (verb: Cell, claims: Edited["claims"]): Cell[][] =>
    claims.map(({ resource, kind, mode }) => [verb, resource, toned("dim", kind), mode]);
  return [
    ...longTable([
      ...rows(toned("good", "claimed"), added),
      ...rows(toned("good", "changed"), changed),
      ...rows(toned("warn", "released"), released),
    ]),
    note(`${idempotent ? "Nothing to change. " : ""}${total} held, generation ${claim_set_generation}.`),
  ];
}
