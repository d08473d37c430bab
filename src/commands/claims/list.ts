import * as v from "valibot";
import { Claim } from "../../claims/claim.ts";
import { nearbyClaims, pageOfClaims } from "../../claims/claim-table.ts";
import { overlaps } from "../../claims/pattern.ts";
import { PATH_CODES, placeIn, readResource } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { optional, paged, Text } from "../../contract/fields.ts";
import { LIMITS } from "../../contract/limits.ts";
import { note, toned } from "../../contract/view.ts";
import type { Repo } from "../../ownership/repo.ts";
import { currentSession, namedSession } from "../../ownership/select.ts";
import type { Session } from "../../ownership/session.ts";
import { sessionById } from "../../ownership/session-table.ts";
import type { Page, Paged, Reader } from "../../store/store.ts";
import { pageOf, paging } from "../shared/inputs.ts";
import { withRepo } from "../shared/repository.ts";
import { moreNote } from "../shared/views.ts";

export const command = defineCommand({
  summary: "List claims, or find who holds a path",
  effect: "read",
  input: {
    session: optional(Text, "Only this session's claims. Default: every session's", { value: "session" }),
    resource: optional(Text, "Only the claims that overlap this resource", { value: "path" }),
    ...paging(LIMITS.listed_claims),
  },
  positional: "session",
  result: v.object({
    claims: v.array(v.object({ ...Claim.entries, branch: v.string() })),
    ...paged,
    /** Of the named session, else of the one that owns this worktree. */
    claim_set_generation: v.nullable(v.number()),
  }),
  codes: ["INVALID_SESSION_ID", "SESSION_NOT_FOUND", ...PATH_CODES],
  run: (ctx, input) =>
    withRepo(ctx, (repo) =>
      repo.store.read(async (reader) => {
        const only = input.session === undefined ? undefined : await namedSession(reader, input.session);
        const page = pageOf(input, LIMITS.listed_claims);
        const owners = ownersIn(reader);
        const { rows, ...counts } =
          input.resource === undefined
            ? await pageOfClaims(reader, only?.session_id, page)
            : await holdersOf(repo, reader, input.resource, only, page);
        const claims = [];
        for (const claim of rows) claims.push({ ...claim, branch: (await owners(claim))?.branch ?? "" });
        return {
          claims,
          ...counts,
          claim_set_generation: (only ?? (await currentSession(repo, reader)))?.claim_set_generation ?? null,
        };
      }),
    ),
  view: ({ claims, claim_set_generation, ...page }) => [
    claims.length === 0 && note("No claims."),
    {
      columns: ["branch", "resource", "kind", "mode"],
      rows: claims.map(({ branch, resource, kind, mode }) => [branch, resource, toned("dim", kind), mode]),
    },
    moreNote(claims.length, page),
    claim_set_generation !== null && note(`This session's generation is ${claim_set_generation}.`),
  ],
});

function ownersIn(reader: Reader): (claim: Claim) => Promise<Session | undefined> {
  const known = new Map<string, Session | undefined>();
  return async ({ session_id }) => {
    if (!known.has(session_id)) known.set(session_id, await sessionById(reader, session_id));
    return known.get(session_id);
  };
}

async function holdersOf(
  { here }: Repo,
  reader: Reader,
  typed: string,
  only: Session | undefined,
  page: Page,
): Promise<Paged<Claim>> {
  const resource = readResource(placeIn(here.worktree ?? here.commonDir, here), typed);
  const owners = ownersIn(reader);
  const holders: Claim[] = [];
  for (const claim of await nearbyClaims(reader)(resource)) {
    const owner = await owners(claim);
    if (owner && (!only || only.session_id === owner.session_id) && overlaps(claim, resource, owner.folding))
      holders.push(claim);
  }
  return {
    rows: holders.slice(page.offset, page.offset + page.limit),
    total: holders.length,
    truncated: page.offset + page.limit < holders.length,
  };
}
