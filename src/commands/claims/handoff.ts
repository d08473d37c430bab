import * as v from "valibot";
import { Claim } from "../../claims/claim.ts";
import { claimantOf } from "../../claims/claimant.ts";
import { handOff } from "../../claims/handoff.ts";
import { readNames } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { Name, paths, required, text } from "../../contract/fields.ts";
import { enforceLimit } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import { done, note } from "../../contract/view.ts";
import { some } from "../../contract/wording.ts";
import { namedSession } from "../../ownership/select.ts";
import { session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";
import { EDIT_CODES, Edited, reportEdit } from "./edit-verb.ts";

export const command = defineCommand({
  summary: "Give claims to another session, with no moment in which they are free",
  description: "Only the claims move. Land the work on those paths first, or the other session starts without it.",
  effect: "write",
  input: {
    resources: paths("resource", "A claimed resource"),
    to: required(Name, "The session that gets them", { value: "session" }),
    note: text("text", "A word for that session, kept in its log"),
    session,
  },
  positional: "resources",
  result: v.object({
    ...Edited.entries,
    to_session_id: v.string(),
    to_branch: v.string(),
    moved: v.array(Claim),
    note: v.nullable(v.string()),
  }),
  codes: [...EDIT_CODES, "CLAIM_NOT_FOUND"],
  run: (ctx, { resources = [], ...input }) => {
    if (resources.length === 0) throw new Refusal("MISSING_ARGUMENT", "--resource is required");
    enforceLimit("note_characters", input.note?.length ?? 0);
    return withSession(ctx, input.session, async (repo, selected) => {
      const [from, to] = await Promise.all([
        claimantOf(repo, selected),
        claimantOf(repo, await namedSession(repo.store, input.to)),
      ]);
      if (from.session_id === to.session_id)
        throw new Refusal("INVALID_ARGUMENT", `--to names the session itself, ${to.branch}`);
      const { given, taken } = await handOff(repo, from, to, {
        resources: resources.map((typed) => readNames(from.place, typed)),
        note: input.note,
      });
      return {
        ...(await reportEdit(repo, from, given)),
        to_session_id: to.session_id,
        to_branch: to.branch,
        moved: [...taken.added, ...taken.changed],
        note: input.note ?? null,
      };
    });
  },
  view: ({ released, to_branch }) => [
    released.length === 0
      ? note(`${to_branch} already holds that.`)
      : done(`Handed ${some(released.map(({ resource }) => resource))} to ${to_branch}`),
  ],
});
