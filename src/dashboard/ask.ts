import { setImmediate as nextTurn } from "node:timers/promises";
import type * as T from "../api/types.generated.ts";
import { loadCommand } from "../commands/catalog.ts";
import { execute } from "../commands/execute.ts";
import type { Context } from "../contract/context.ts";
import { success } from "../contract/envelope.ts";

/** The only commands that the dashboard runs. */
interface Questions {
  status: [T.StatusInput, T.StatusResult];
  "session list": [T.SessionListInput, T.SessionListResult];
  "session claims": [T.SessionClaimsInput, T.SessionClaimsResult];
  forecast: [T.ForecastInput, T.ForecastResult];
  queue: [T.QueueInput, T.QueueResult];
  log: [T.LogInput, T.LogResult];
  "trash list": [T.TrashListInput, T.TrashListResult];
  "task list": [T.TaskListInput, T.TaskListResult];
  "task show": [T.TaskShowInput, T.TaskShowResult];
}

export type Answer<Name extends keyof Questions> = Questions[Name][1];

export const EVERY = { limit: Number.MAX_SAFE_INTEGER };

export async function ask<Name extends keyof Questions>(
  ctx: Context,
  name: Name,
  input: Questions[Name][0] = {},
): Promise<Answer<Name>> {
  // The SQLite addon frees a closed connection only between turns of the event loop.
  await nextTurn();
  return success(name, await execute(ctx, await loadCommand(name), input)) as Answer<Name>;
}
