import type { Context } from "../../contract/context.ts";
import { isId } from "../../contract/ids.ts";
import { enterWorktree } from "../../ownership/presence.ts";
import { currentSession, namedSession } from "../../ownership/select.ts";
import { type SessionRecord, toRecord } from "../../ownership/session.ts";
import { openSessionBy } from "../../ownership/session-table.ts";
import { command as create } from "../session/create.ts";
import { withRepo } from "../shared/repository.ts";
import { command as setup } from "../workspace/setup.ts";

export const OPEN_CODES = [...create.codes, ...setup.codes];

/** The open session on a branch, with its setup finished, or else a new one. With no branch, the current worktree's. */
export async function openOrCreate(
  ctx: Context,
  input: { branch?: string; label?: string },
): Promise<{ session: SessionRecord; created: boolean }> {
  const { branch } = input;
  const existing = await withRepo(ctx, async (repo) => {
    const session = await (branch === undefined
      ? currentSession(repo)
      : isId(branch)
        ? namedSession(repo.store, branch)
        : openSessionBy(repo.store, "branch", branch));
    return session && enterWorktree(repo, session) && toRecord(session);
  });
  if (!existing) return { session: await create.run(ctx, input), created: true };
  return {
    session: existing.setup === "done" ? existing : await setup.run(ctx, { session: existing.session_id }),
    created: false,
  };
}
