import type { Context } from "../../contract/context.ts";
import { text } from "../../contract/fields.ts";
import { locate } from "../../git/locate.ts";
import type { Records } from "../../records/folder.ts";
import { findShelves, KINDS, type Shelf } from "../../records/validate.ts";
import { knownKind, openRecords } from "./open.ts";

export const kind = text("kind", `One of ${KINDS.join(", ")}. Default: all that exist`);

export async function openShelves(
  ctx: Context,
  input: { kind?: string; root?: string },
): Promise<{ records: Records; shelves: Shelf[] }> {
  const only = input.kind === undefined ? undefined : knownKind(input.kind, KINDS);
  const records = await openRecords(ctx, input);
  const checkout = input.root === undefined ? (await locate(ctx)).worktree : undefined;
  return { records, shelves: findShelves(records, checkout ?? records.root, only) };
}

/** The arguments that choose the same records again. */
export function sameRecords({ kind, root }: { kind?: string; root?: string }): string[] {
  return [...(kind ? [kind] : []), ...(root ? ["--root", root] : [])];
}
