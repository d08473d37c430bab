import type { Code } from "../../contract/codes.ts";
import type { Command } from "../../contract/command.ts";
import type { Context } from "../../contract/context.ts";

/** A command that can raise one of these runs Git hooks, checks or workers, which may call `hedgerow` back. */
const RUNS_PROGRAMS: readonly Code[] = [
  "SETUP_FAILED",
  "WORKTREE_ALREADY_EXISTS",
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
  const kept = { ...ctx, env, databaseUrl: own };
  const runsPrograms = command.needsTerminal || command.codes.some((code) => RUNS_PROGRAMS.includes(code));
  return runsPrograms ? withRelay(kept, work) : work(kept);
}

/** Lets the programs that `work` starts reach the team's database. A hot command that seldom starts any calls this itself. */
export async function withRelay<C extends Context, T>(ctx: C, work: (ctx: C) => Promise<T>): Promise<T> {
  if (!ctx.databaseUrl || ctx.env.HEDGEROW_DATABASE_RELAY) return work(ctx);
  const relay = await (await import("../../store/postgres/relay.ts")).openRelay(ctx.databaseUrl);
  return work({ ...ctx, env: { ...ctx.env, HEDGEROW_DATABASE_RELAY: relay.url } }).finally(relay.close);
}
