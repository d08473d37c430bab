import type { Context } from "../../contract/context.ts";
import { text } from "../../contract/fields.ts";
import { hideRecords, type Records, recordsAt, recordsOf } from "../../records/folder.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

export const root = text("path", "The project's root, which holds .hedgerow. Default: the main worktree");

/** Finds the records, and keeps them out of the project's Git status. */
export async function openRecords(ctx: Context, input: { root?: string }): Promise<Records> {
  const records = await (input.root === undefined ? withRepoAsItIs(ctx, recordsOf) : recordsAt(ctx, input.root));
  hideRecords(records);
  return records;
}
