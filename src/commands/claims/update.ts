import { decideEdit } from "../../claims/edit.ts";
import { defineCommand } from "../../contract/command.ts";
import { Refusal } from "../../contract/refusal.ts";
import { session } from "../shared/inputs.ts";
import {
  EDIT_CODES,
  Edited,
  generation,
  pairs,
  readWanted,
  requireGeneration,
  runEdit,
  viewEdit,
} from "./edit-verb.ts";

export const command = defineCommand({
  summary: "Replace a session's whole set of claims",
  effect: "write",
  input: { claims: pairs("resource", "A resource of the new set, with its mode"), ...generation, session },
  result: Edited,
  codes: [...EDIT_CODES, "STALE_CLAIM_SET"],
  run: (ctx, { claims, ...input }) => {
    if (!claims)
      throw new Refusal(
        "MISSING_ARGUMENT",
        "Give the new set as --resource R --mode M. To hold nothing, use `session release --all`",
      );
    requireGeneration(input);
    return runEdit(ctx, input, (place) => {
      const want = readWanted(place, claims);
      return (tx, current) => decideEdit(tx, current, { want, release: "the-rest" });
    });
  },
  view: viewEdit,
});
