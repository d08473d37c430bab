import { Mode } from "../../claims/modes.ts";
import { claimsNamed, claimsWithIds, notHeld } from "../../claims/named.ts";
import { readNames } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { optional, required, Text, text } from "../../contract/fields.ts";
import { exactlyOne } from "../../contract/input.ts";
import { session } from "../shared/inputs.ts";
import { EDIT_CODES, Edited, generation, requireGeneration, runEdit, viewEdit } from "./edit-verb.ts";

export const command = defineCommand({
  summary: "Change one claim's mode",
  effect: "write",
  input: {
    resource: optional(Text, "The claim's resource", { value: "path" }),
    claim_id: text("id", "The claim's id"),
    mode: required(Mode, "The new mode"),
    ...generation,
    session,
  },
  result: Edited,
  codes: [...EDIT_CODES, "STALE_CLAIM_SET", "CLAIM_NOT_FOUND"],
  run: (ctx, { resource, claim_id, mode, ...input }) => {
    exactlyOne({ "--resource": resource, "--claim-id": claim_id });
    requireGeneration(input);
    return runEdit(ctx, input, (place) => {
      const names = resource === undefined ? [] : readNames(place, resource);
      return async (tx, current) => {
        const claims = claim_id ? await claimsWithIds(tx, current, [claim_id]) : await claimsNamed(tx, current, names);
        if (claims.length === 0) throw notHeld(current, claim_id ?? resource ?? "");
        return {
          add: [],
          change: claims.filter((claim) => claim.mode !== mode).map((claim) => ({ claim, mode })),
          release: [],
        };
      };
    });
  },
  view: viewEdit,
});
