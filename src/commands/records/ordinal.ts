import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { at } from "../../contract/context.ts";
import { flag, text } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { line } from "../../contract/view.ts";
import { withRecordsLock } from "../../records/folder.ts";
import { isKebabCase } from "../../records/names.ts";
import { NUMBERED_KINDS, nextOrdinal } from "../../records/ordinal.ts";
import { withRepoAsItIs, withStoreMade } from "../shared/repository.ts";
import { bareArguments, fillFrom, missing } from "./bare-arguments.ts";
import { knownKind, openRecords, root } from "./open.ts";

export const command = defineCommand({
  summary: "Get the next number for an intake or groundwork folder",
  description: "The two kinds share one sequence. A number that was claimed is never given again.",
  effect: "write",
  input: {
    arguments: bareArguments("kind", "slug"),
    kind: text("kind", NUMBERED_KINDS.join(" or ")),
    slug: text("slug", "The folder's name after its number, in kebab-case"),
    claim: flag("Reserve the number, and make the folder"),
    root,
  },
  positional: "arguments",
  result: v.object({ ordinal: v.string(), path: v.string(), claimed: v.boolean() }),
  codes: ["UNKNOWN_KIND"],
  run: async (ctx, input) => {
    const { kind = missing("kind"), slug = missing("slug") } = fillFrom(input.arguments, {
      kind: input.kind,
      slug: input.slug,
    });
    const request = { kind: knownKind(kind, NUMBERED_KINDS), slug, claim: input.claim ?? false };
    if (!isKebabCase(slug) || slug.length > 200)
      throw new Refusal(
        "INVALID_ARGUMENT",
        `The slug must be in kebab-case, like retry-uploads, and short enough for a folder's name (got "${slug.slice(0, 80)}")`,
      );
    const records = await openRecords(ctx, input);
    if (!records.commonDir)
      return request.claim
        ? withRecordsLock(ctx, records, () => nextOrdinal(records, undefined, request))
        : nextOrdinal(records, undefined, request);
    return withRepoAsItIs(at(ctx, records.root), (repo, opened) =>
      request.claim
        ? withStoreMade(repo, opened, ({ store }) => nextOrdinal(records, store, request))
        : nextOrdinal(records, repo.store, request),
    );
  },
  view: ({ ordinal }) => [line(ordinal)],
});
