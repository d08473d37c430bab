import * as v from "valibot";
import { changeClaims, type Decide } from "../../claims/change.ts";
import type { WantedClaim } from "../../claims/claim.ts";
import type { Claimant } from "../../claims/claimant.ts";
import { ClaimSetChange } from "../../claims/edit.ts";
import { Mode } from "../../claims/modes.ts";
import { bracesWarning, PATH_CODES, type Place, readResource } from "../../claims/resource.ts";
import type { Context } from "../../contract/context.ts";
import { flag, optional, Strings, warnings, wholeNumber } from "../../contract/fields.ts";
import { exactlyOne } from "../../contract/input.ts";
import { enforceLimit } from "../../contract/limits.ts";
import { asRefusal } from "../../contract/refusal.ts";
import { type Cell, note, toned, type View } from "../../contract/view.ts";
import { some } from "../../contract/wording.ts";
import { stalePaths } from "../../landing/stale.ts";
import type { Repo } from "../../ownership/repo.ts";
import { requireActive, SELECTION_CODES } from "../../ownership/select.ts";
import { longTable } from "../changes/long-table.ts";
import { withClaimant } from "../shared/repository.ts";

// What the verbs that change a claim set have in common.

export const EDIT_CODES = [
  ...SELECTION_CODES,
  "SESSION_NOT_ACTIVE",
  ...PATH_CODES,
  "CONTRADICTORY_CLAIM",
  "RESOURCE_CLAIM_CONFLICT",
] as const;

export const Edited = v.object({ ...ClaimSetChange.entries, unlanded_paths: Strings, stale_paths: Strings, warnings });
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

/** `prepare` reads the caller's paths, which is done before the store is locked. */
export function runEdit(
  ctx: Context,
  input: { session?: string; if_generation?: number },
  prepare: (place: Place) => Decide,
): Promise<Edited> {
  return withClaimant(ctx, input.session, async (repo, session) => {
    const { place } = requireActive(session);
    return reportEdit(repo, session, await changeClaims(repo, session, input.if_generation, prepare(place)));
  });
}

/** `watched` are the claims whose paths should be up to date. */
export async function reportEdit(
  repo: Repo,
  session: Claimant,
  change: ClaimSetChange,
  watched: readonly WantedClaim[] = [...change.added, ...change.changed],
): Promise<Edited> {
  const given = [...change.released, ...change.changed.filter(({ mode }) => mode === "read")];
  const warnings = change.added.flatMap((claim) => bracesWarning(session.place, claim));
  // The claims have changed by now, so trouble in Git must not turn the result into a refusal.
  const unknown =
    (what: string) =>
    (error: unknown): string[] => {
      warnings.push(`Could not tell which ${what}: ${asRefusal(error).message}`);
      return [];
    };
  const unlanded_paths =
    given.length === 0
      ? []
      : await (await import("../../changes/unprotected.ts"))
          .unprotectedPaths(repo, session, given)
          .catch(unknown("changes are left unprotected"));
  if (unlanded_paths.length > 0)
    warnings.push(`Changed here, not landed, and no longer protected: ${some(unlanded_paths)}`);
  const stale_paths = await stalePaths(repo, session, watched).catch(unknown("paths are out of date"));
  if (stale_paths.length > 0)
    warnings.push(`${session.target} has changed ${some(stale_paths)}. Run \`hedgerow session sync\` before editing`);
  return { ...change, unlanded_paths, stale_paths, warnings };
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
