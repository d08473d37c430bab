import type { View } from "./view.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const TOOL_SETS = ["worker", "all"] as const;
export type ToolSet = (typeof TOOL_SETS)[number];

/** A caller that repeats read-only commands, and knows which worktrees have changed in between. */
export interface Watcher {
  /** What `read` gave last time under this name, unless the session's worktree may have changed since. */
  recall<T>(sessionId: string, name: string, read: () => Promise<T>): Promise<T>;
}

export interface DashboardPlace {
  repository: string;
  commonDir: string;
  port?: number;
}

/** All that the core knows of its caller. It prints nothing and reads no globals. */
export interface Context {
  readonly cwd: string;
  readonly env: Environment;
  readonly signal: AbortSignal;
  /** Who is calling, for the event log. */
  readonly actor: string;
  /** The command line that starts this Hedgerow, for other programs to call it by. */
  readonly launcher: readonly string[];
  /** The team's database. It is kept out of `env`, which other programs inherit. */
  readonly databaseUrl?: string;
  /** Set when a sandbox asks through its launcher: the folder that it asked from. `cwd` is then its worktree's root. */
  readonly sandboxFolder?: string;
  /** That sandbox's own Git folder has a merge, rebase or the like open, which the host's does not show. */
  readonly sandboxIsMidOperation?: boolean;
  /** Under a watcher, commands leave interrupted work for others to resume. */
  readonly watcher?: Watcher;
  now(): Date;
  progress(message: string): void;
  /** Drops progress that is not shown yet, before another program takes the terminal over. */
  endProgress?(): void;
  /** For long work with many parts: what has just happened, and how it all stands. Without it, news goes to `progress`. */
  showLive?(news: string | undefined, board: () => View): void;
  /** Starts a Hedgerow command that outlives this one. */
  detach(cwd: string, argv: string[]): void;
  /** Serves MCP until standard input ends. Only a caller that has standard streams to lend gives it. */
  serveMcp?(ctx: Context, tools: ToolSet): Promise<void>;
  /** Starts the dashboard and gives its address. It serves until the caller's own signal fires, which outlives the call. */
  serveDashboard?(place: DashboardPlace): Promise<string>;
}

export function at<C extends Context>(ctx: C, cwd: string): C {
  return { ...ctx, cwd };
}

export function recall<T>({ watcher }: Context, sessionId: string, name: string, read: () => Promise<T>): Promise<T> {
  return watcher ? watcher.recall(sessionId, name, read) : read();
}

/** For undoing or finishing work, which must run to its end even after Ctrl-C. */
export function uninterruptible<C extends Context>(ctx: C): C {
  return { ...ctx, signal: new AbortController().signal };
}
