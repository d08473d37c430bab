import type { Context } from "../../contract/context.ts";
import { Refusal } from "../../contract/refusal.ts";
import { isFolder } from "../../markdown/files.ts";
import { type Records, withRecordsLock } from "../../records/folder.ts";
import { type Archived, finishArchiving } from "./archive.ts";
import { boardFolder } from "./files.ts";

/** Runs a change to the board under the records' lock, after finishing an archiving that was killed. */
export async function withBoard<T>(
  ctx: Context,
  records: Records,
  work: (resumed: Archived | undefined) => T,
): Promise<T> {
  if (!isFolder(boardFolder(records)))
    throw new Refusal("NO_BOARD", `There is no task board at ${boardFolder(records)}`, {
      next: [{ id: "add-task", why: "See how to add the first task", argv: ["task", "add", "--help"] }],
    });
  return withRecordsLock(ctx, records, () => work(finishArchiving(records)));
}
