import * as v from "valibot";
import { defineCommand } from "../contract/command.ts";
import { done, note } from "../contract/view.ts";
import { withRepoAsItIs } from "./shared/repository.ts";

export const command = defineCommand({
  summary: "Upgrade the store to this version's format",
  description: "Atomic, and harmless to repeat. Any other command does the same when it finds an older store.",
  effect: "write",
  input: {},
  result: v.object({
    store: v.string(),
    from_version: v.nullable(v.number()),
    to_version: v.number(),
    migrated: v.boolean(),
  }),
  codes: [],
  run: (ctx) =>
    withRepoAsItIs(ctx, async (_repo, { file, foundVersion, version }) => ({
      store: file,
      from_version: foundVersion || null,
      to_version: version,
      migrated: foundVersion > 0 && foundVersion < version,
    })),
  view: ({ from_version, to_version, migrated }) => [
    migrated
      ? done(`Upgraded the store from version ${from_version} to ${to_version}`)
      : note(from_version ? `The store is at version ${to_version} already.` : "There is no store yet."),
  ],
});
