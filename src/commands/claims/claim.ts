import * as v from "valibot";
import { reportingClaims } from "../../changes/secure-claims.ts";
import { changeClaims } from "../../claims/change.ts";
import { decideEdit } from "../../claims/edit.ts";
import { Mode } from "../../claims/modes.ts";
import { waitForClaims } from "../../claims/wait.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional, paths } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { SYNC_CODES, Synced, syncSession } from "../../landing/sync.ts";
import { requireActive } from "../../ownership/select.ts";
import { viewSync } from "../landing/views.ts";
import { withRelay } from "../shared/database.ts";
import { session } from "../shared/inputs.ts";
import { withClaimant } from "../shared/repository.ts";
import { EDIT_CODES, Edited, pairs, readWanted, reportEdit, viewEdit } from "./edit-verb.ts";

export const command = defineCommand({
  summary: "Claim files, folders or patterns",
  description:
    "Only `*`, `?` and a whole-segment `**` are wildcards; quote them from the shell. Either every claim is taken or none is.",
  effect: "write",
  input: {
    resources: paths("", "The resources to claim in one mode"),
    mode: optional(Mode, "Their mode. Default: exclusive-write"),
    claims: pairs("resource", "A resource with a mode of its own"),
    wait: flag("Queue for them, first come first served, instead of being refused"),
    timeout: optional(
      v.pipe(v.number("must be a number of seconds"), v.minValue(0, "must be 0 or more")),
      "With --wait, give up after this long",
      { value: "seconds" },
    ),
    sync: flag("Then bring the target into the session"),
    session,
  },
  positional: "resources",
  result: v.object({ ...Edited.entries, sync: v.optional(Synced) }),
  codes: [...EDIT_CODES, "CLAIM_WAIT_TIMEOUT", "CLAIM_DEADLOCK", ...SYNC_CODES],
  run: (ctx, input) => {
    const asked = [
      ...(input.resources ?? []).map((resource) => ({ resource, mode: input.mode ?? "exclusive-write" })),
      ...(input.claims ?? []),
    ];
    if (asked.length === 0) throw new Refusal("MISSING_ARGUMENT", "Name a file, folder or pattern to claim");
    if (input.mode && !input.resources)
      throw new Refusal("INVALID_ARGUMENT", "Each --mode must directly follow its own --resource");
    if (input.timeout !== undefined && !input.wait) throw new Refusal("INVALID_ARGUMENT", "--timeout goes with --wait");
    return withClaimant(ctx, input.session, async (repo, claimant) => {
      const want = readWanted(requireActive(claimant).place, asked);
      const change = await (input.wait
        ? waitForClaims(repo, claimant, want, input.timeout)
        : changeClaims(repo, claimant, undefined, (tx, current) => decideEdit(tx, current, { want, keepModes: true })));
      if (!input.sync) return reportEdit(repo, claimant, change, want);
      const sync = await reportingClaims(
        change.added,
        withRelay(repo, (relayed) => syncSession(relayed, claimant, {})),
      );
      return { ...(await reportEdit(repo, claimant, change, [])), sync };
    });
  },
  view: ({ sync, ...edited }) => [...viewEdit(edited), ...(sync ? viewSync(sync) : [])],
});
