import type { Command } from "../../contract/command.ts";
import type { Context } from "../../contract/context.ts";
import { parseInput } from "../../contract/input.ts";
import { asRefusal, Refusal } from "../../contract/refusal.ts";
import { entryAt, isWithin } from "../../host/files.ts";
import { ask } from "../../sandbox/socket.ts";

const NEEDS_NO_REPOSITORY = ["capabilities", "completion", "shell-init", "mcp", "teach render"];

/** Inside a sandbox there is no store, so the launcher runs the command. Any other repository in there is the caller's own affair. */
export async function forward(
  { cwd, env, signal }: Context,
  command: Command,
  input: unknown,
): Promise<object | undefined> {
  const { name = "" } = command;
  const concernsSession = name === "hook" || isWithin(env.HEDGEROW_WORKTREE ?? "/", cwd);
  if (!concernsSession || NEEDS_NO_REPOSITORY.includes(name)) return undefined;
  // Every commit is checked outside, and no push can leave from here.
  if (name === "git-hook") return { resources: [] };
  const socket = env.HEDGEROW_SANDBOX ?? "";
  if (!entryAt(socket))
    throw new Refusal(
      "SANDBOX_FORBIDDEN",
      "A sandboxed hook, setup or verify cannot call hedgerow. Use the HEDGEROW_ variables",
    );
  return ask(socket, { name, cwd, input: parseInput(command, input) }, signal).catch((error) =>
    Promise.reject(asRefusal(error)),
  );
}
