import type { Code } from "../../contract/codes.ts";
import type { Command } from "../../contract/command.ts";
import type { Context } from "../../contract/context.ts";

/** A command that can raise one of these runs Git hooks, checks or workers, which may call `hedgerow` back. */
const RUNS_PROGRAMS: readonly Code[] = [
  "SETUP_FAILED",
  "COMMIT_FAILED",
  "PUSH_FAILED",
  "VERIFY_FAILED",
  "AUDIT_FAILED",
  "ROLLBACK_FAILED",
];

/** Takes the team's URL out of the environment, so that no program that the command starts inherits it. */
export async function withDatabaseKept<T>(
  ctx: Context,
  command: Command,
  work: (ctx: Context) => Promise<T>,
): Promise<T> {
  const { HEDGEROW_DATABASE_URL: own, HEDGEROW_DATABASE_RELAY: relayed } = ctx.env;
  if (!own) return work(relayed ? { ...ctx, databaseUrl: ctx.databaseUrl ?? relayed } : ctx);
  const { HEDGEROW_DATABASE_URL: _url, HEDGEROW_DATABASE_RELAY: _relay, ...env } = ctx.env;
  if (!command.needsTerminal && !command.codes.some((code) => RUNS_PROGRAMS.includes(code)))
    return work({ ...ctx, env, databaseUrl: own });

  const relay = await (await import("../../store/postgres/relay.ts")).openRelay(own);
  return work({ ...ctx, env: { ...env, HEDGEROW_DATABASE_RELAY: relay.url }, databaseUrl: own }).finally(relay.close);
}
