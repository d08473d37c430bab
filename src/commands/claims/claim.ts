import { decideEdit } from "../../claims/edit.ts";
import { Mode } from "../../claims/modes.ts";
import { defineCommand } from "../../contract/command.ts";
import { optional, paths } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { session } from "../shared/inputs.ts";
import { EDIT_CODES, Edited, pairs, readWanted, runEdit, viewEdit } from "./edit-verb.ts";

export const command = defineCommand({
  summary: "Claim files, folders or patterns",
  description:
    "Only `*`, `?` and a whole-segment `**` are wildcards; quote them from the shell. Either every claim is taken or none is.",
  effect: "write",
  input: {
    resources: paths("", "The resources to claim in one mode"),
    mode: optional(Mode, "Their mode. Default: exclusive-write"),
    claims: pairs("resource", "A resource with a mode of its own"),
    session,
  },
  positional: "resources",
  result: Edited,
  codes: EDIT_CODES,
  run: (ctx, input) => {
    const asked = [
      ...(input.resources ?? []).map((resource) => ({ resource, mode: input.mode ?? "exclusive-write" })),
      ...(input.claims ?? []),
    ];
    if (asked.length === 0) throw new Refusal("MISSING_ARGUMENT", "Name a file, folder or pattern to claim");
    if (input.mode && !input.resources)
      throw new Refusal("INVALID_ARGUMENT", "Each --mode must directly follow its own --resource");
    return runEdit(ctx, input, (place) => {
      const want = readWanted(place, asked);
      return (tx, current) => decideEdit(tx, current, { want, keepModes: true });
    });
  },
  view: viewEdit,
});
