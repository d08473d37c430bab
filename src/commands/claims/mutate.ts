import { decideEdit } from "../../claims/edit.ts";
import { readNames } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { paths } from "../../contract/fields.ts";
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
  summary: "Take, change and release claims in one step",
  effect: "write",
  input: {
    upserts: pairs("upsert-resource", "A resource to hold, with its mode"),
    releases: paths("release-resource", "A resource to release"),
    ...generation,
    session,
  },
  result: Edited,
  codes: [...EDIT_CODES, "STALE_CLAIM_SET"],
  run: (ctx, { upserts = [], releases = [], ...input }) => {
    if (upserts.length + releases.length === 0)
      throw new Refusal("MISSING_ARGUMENT", "Give --upsert-resource R --mode M, or --release-resource R");
    requireGeneration(input);
    return runEdit(ctx, input, (place) => {
      const edit = { want: readWanted(place, upserts), release: releases.flatMap((typed) => readNames(place, typed)) };
      return (tx, current) => decideEdit(tx, current, edit);
    });
  },
  view: viewEdit,
});
