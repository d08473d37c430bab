import type { Context } from "../../contract/context.ts";
import { text } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { didYouMean } from "../../contract/wording.ts";
import { isFolder } from "../../markdown/files.ts";
import { hideRecords, noFolder, type Records, recordsAt, recordsOf } from "../../records/folder.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

export const root = text("path", "The project's root, which holds .hedgerow. Default: the main worktree");

/** Finds the records, and keeps them out of the project's Git status. */
export async function openRecords(ctx: Context, input: { root?: string }): Promise<Records> {
  const records = await (input.root === undefined ? withRepoAsItIs(ctx, recordsOf) : recordsAt(ctx, input.root));
  hideRecords(records);
  return records;
}

/** The same, for a command that only works on records that are there. */
export async function openExistingRecords(ctx: Context, input: { root?: string }): Promise<Records> {
  const records = await openRecords(ctx, input);
  if (!isFolder(records.folder)) throw noFolder([records.folder]);
  return records;
}

export function knownKind<Kind extends string>(given: string, kinds: readonly Kind[]): Kind {
  const kind = kinds.find((known) => known === given);
  if (kind) return kind;
  throw new Refusal("UNKNOWN_KIND", `"${given}" is none of ${kinds.join(", ")}${didYouMean(given, kinds)}`, {
    details: { kinds },
  });
}

/** Keeps a refusal's ways on pointed at the project that `--root` named. */
export function underRoot({ root }: { root?: string }): (error: unknown) => never {
  return (error) => {
    if (root === undefined || !(error instanceof Refusal)) throw error;
    const next = error.next.map((action) =>
      /^(records (push|pull)|task archive)\b/.test(action.argv.join(" "))
        ? { ...action, argv: [...action.argv, "--root", root] }
        : action,
    );
    throw new Refusal(error.code, error.message, { details: error.details, next });
  };
}
