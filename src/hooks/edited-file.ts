import path from "node:path";
import type { EditedPath } from "../clients/event.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import { CREATE_SESSION } from "../ownership/select.ts";
import { TRASH_FOLDER } from "../sessions/placement.ts";
import { type Checkout, checkoutHolding } from "./checkout.ts";

/** The file that an edit really changes. */
export interface EditedFile {
  file: string;
  checkout: Checkout;
}

/** Undefined when the edit is none of Hedgerow's business. */
export function editedFile(cwd: string, { path: typed, removed }: EditedPath): EditedFile | undefined {
  enforceLimit("path_characters", typed.length);
  // Joined by hand, because `..` after a link leads from where the link ends.
  const named = path.isAbsolute(typed) ? typed : `${cwd}${path.sep}${typed}`;
  // A write goes through a link, and a removal takes the link itself.
  const file = removed ? path.join(realPath(path.dirname(named)), path.basename(named)) : realPath(named);
  requireLivingWorktree(cwd, file);
  const checkout = checkoutHolding(path.dirname(file));
  return checkout && { file, checkout };
}

/** After a landing, a client would make the worktree's folder again and write there, where Git sees nothing. */
function requireLivingWorktree(cwd: string, file: string): void {
  let gone: string | undefined;
  for (let folder = path.dirname(file); !entryAt(folder); folder = path.dirname(folder)) gone = folder;
  if (!gone) return;
  const root = path.dirname(gone);
  const repository = root.endsWith(".worktrees") ? checkoutHolding(root.slice(0, -".worktrees".length)) : undefined;
  if (repository || (isWithin(gone, cwd) && entryAt(path.join(root, TRASH_FOLDER))))
    throw endedSession(gone, repository?.root);
}

/** The suggested commands run in `repository`, where that is known, since the agent's own folder may be gone. */
export function endedSession(worktree: string, repository?: string): Refusal {
  const next = [CREATE_SESSION, { id: "list-trash", why: "Or find it, to restore it", argv: ["trash", "list"] }];
  return new Refusal(
    "SESSION_NOT_ACTIVE",
    `${worktree} is no longer a worktree: its session has ended. Go on from the main checkout`,
    { next: next.map((action) => ({ ...action, argv: [...(repository ? ["-C", repository] : []), ...action.argv] })) },
  );
}
