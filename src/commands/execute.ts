import type { Command } from "../contract/command.ts";
import type { Context } from "../contract/context.ts";
import { parseInput } from "../contract/input.ts";
import { asRefusal } from "../contract/refusal.ts";
import { withDatabaseKept } from "./shared/database.ts";

/** Runs a command for any face. Whatever goes wrong is thrown as a `Refusal`. */
export async function execute(ctx: Context, command: Command, input: unknown): Promise<object> {
  const forwarded =
    ctx.env.HEDGEROW_SANDBOX && (await (await import("./sandbox/forward.ts")).forward(ctx, command, input));
  return forwarded || executeHere(ctx, command, input);
}

export async function executeHere(ctx: Context, command: Command, input: unknown): Promise<object> {
  try {
    ctx.signal.throwIfAborted();
    const parsed = parseInput(command, input);
    return await withDatabaseKept(ctx, command, (kept) => command.run(kept, parsed));
  } catch (error) {
    const refusal = asRefusal(error);
    // Asking every time would cost each command a call, and an old Git shows itself by failing.
    if (refusal.code === "GIT_COMMAND_FAILED") {
      const { requireGitVersion } = await import("../git/version.ts");
      const verdict = await requireGitVersion(ctx).catch(asRefusal);
      if (typeof verdict !== "string" && verdict.code === "GIT_TOO_OLD") throw verdict;
    }
    throw refusal;
  }
}
