import * as v from "valibot";
import { claimsOf } from "../../claims/claim-table.ts";
import { claimsNamed, claimsWithIds } from "../../claims/named.ts";
import { readNames } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, Name, optional, paths } from "../../contract/fields.ts";
import { exactlyOne } from "../../contract/input.ts";
import { session } from "../shared/inputs.ts";
import { EDIT_CODES, Edited, generation, requireGeneration, runEdit, viewEdit } from "./edit-verb.ts";

export const command = defineCommand({
  summary: "Release claims",
  description:
    "A resource must be spelled as it was claimed. The result lists the unlanded paths that the release leaves unprotected.",
  effect: "write",
  input: {
    resources: paths("resource", "A resource to release"),
    claim_ids: optional(v.array(Name), "A claim to release", { flag: "claim-id", value: "id" }),
    all: flag("Release every claim"),
    ...generation,
    session,
  },
  positional: "resources",
  result: Edited,
  codes: [...EDIT_CODES, "STALE_CLAIM_SET", "CLAIM_NOT_FOUND"],
  run: async (ctx, { resources, claim_ids, all, ...input }) => {
    exactlyOne({ "--resource": resources, "--claim-id": claim_ids, "--all": all });
    requireGeneration(input);
    const result = await runEdit(ctx, input, (place) => {
      const names = (resources ?? []).flatMap((typed) => readNames(place, typed));
      return async (tx, current) => {
        const release = all
          ? await claimsOf(tx, current.session_id)
          : claim_ids
            ? await claimsWithIds(tx, current, claim_ids)
            : await claimsNamed(tx, current, names);
        return { add: [], change: [], release };
      };
    });
    if (resources && result.idempotent && result.total > 0)
      result.warnings.push("No claim has that name. Part of a folder or pattern cannot be released on its own");
    return result;
  },
  view: viewEdit,
});
