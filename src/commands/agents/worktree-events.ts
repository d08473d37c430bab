import path from "node:path";
import { at, type Context } from "../../contract/context.ts";
import { asRefusal, Refusal } from "../../contract/refusal.ts";
import { entryAt, realPath } from "../../host/files.ts";
import { selectSession } from "../../ownership/select.ts";
import { closeSession } from "../../sessions/close.ts";
import { withRelay } from "../shared/database.ts";
import { withRepo } from "../shared/repository.ts";
import { openOrCreate } from "./open-session.ts";

function failed(error: unknown): never {
  const { code, message, details, next } = asRefusal(error);
  throw new Refusal("WORKTREE_HOOK_FAILED", message, { details: { ...details, cause: code }, next });
}

/** Returns the path for the client to work in. */
export async function createWorktree(ctx: Context, name: string): Promise<string> {
  return (await withRelay(ctx, (relayed) => openOrCreate(relayed, { branch: name })).catch(failed)).session.worktree;
}

/** A close, never a discard: a session that still holds work stays. */
export async function removeWorktree(ctx: Context, typed: string): Promise<void> {
  const worktree = realPath(path.resolve(ctx.cwd, typed));
  if (entryAt(worktree))
    await withRepo(at(ctx, worktree), async (repo) => closeSession(repo, await selectSession(repo, undefined))).catch(
      failed,
    );
}
