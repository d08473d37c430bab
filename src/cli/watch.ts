import { withRepoAsItIs } from "../commands/shared/repository.ts";
import { command } from "../commands/status.ts";
import type { Context } from "../contract/context.ts";
import { arrange } from "../dashboard/arrange.ts";
import { ask, EVERY } from "../dashboard/ask.ts";
import type { Facts } from "../dashboard/facts.ts";
import { follow } from "../dashboard/follow.ts";
import { viewBoard } from "../dashboard/terminal.ts";
import { ONCE } from "../dashboard/worktrees.ts";
import type { Output } from "./output.ts";
import { leaveFolder } from "./process-context.ts";

/** `status --watch`. A terminal gets a board that is redrawn in place, and any other reader a result for each change. */
export async function watchStatus(
  caller: Context,
  input: Record<string, unknown>,
  output: Output,
  json: boolean,
): Promise<void> {
  // This checks the input, and reads no worktree but that of a named session.
  const first = await ask({ ...caller, watcher: ONCE }, "status", { offset: EVERY.limit, ...input });
  const { commonDir } = await withRepoAsItIs(caller, async ({ here }) => here);
  const session = input.session === undefined ? undefined : first.sessions[0]?.session_id;
  const stop = new AbortController();
  let printed: string | undefined;
  let failure: unknown;

  const redraw = (facts: Facts): void => {
    const board = arrange(facts, caller.now());
    const chosen = board.rows.filter(({ id }) => session === undefined || id === session);
    const rows = chosen.slice(Number(input.offset ?? 0)).slice(0, Number(input.limit ?? EVERY.limit));
    output.showLive?.(undefined, () => viewBoard(board, rows, process.stderr.rows || 24, process.stderr.columns || 80));
  };
  const print = async ({ status }: Facts, ctx: Context): Promise<void> => {
    if (!status) return;
    const { current_session_id } = first;
    const result = { ...(await ask(ctx, "status", { ...input, session })), current_session_id };
    if (printed === JSON.stringify(result)) return;
    printed = JSON.stringify(result);
    if (!(await output.result("status", result, () => command.view(result)))) stop.abort();
  };
  const isScreen = !json && process.stdout.isTTY && process.stderr.isTTY && process.env.TERM !== "dumb";

  leaveFolder(caller);
  const signal = AbortSignal.any([caller.signal, stop.signal]);
  await follow({ ...caller, cwd: first.repository, signal }, commonDir, async (facts, ctx) => {
    try {
      await (isScreen ? redraw(facts) : print(facts, ctx));
    } catch (error) {
      if (!signal.aborted) failure = error;
      stop.abort();
    }
  });
  if (failure) throw failure;
}
